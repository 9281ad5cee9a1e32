#pragma once
#include <stdlib.h>
#include <SoapySDR/Device.h>

typedef struct {
	int count; // samples, or a negative SoapySDR error
	int flags;
	long long time_ns;
} sensed_packet;

sensed_packet sensed_read(SoapySDRDevice *device, SoapySDRStream *stream, unsigned char *buf, size_t samples, long timeout_us);
void sensed_divert_logs(void);
