//go:build cgo

#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <SoapySDR/Logger.h>
#include "_cgo_export.h"
#include "shim.h"

// Results come back by value, so that a read allocates nothing in Go.
sensed_packet sensed_read(SoapySDRDevice *device, SoapySDRStream *stream, unsigned char *buf, size_t samples, long timeout_us) {
	void *channels[] = {buf};
	sensed_packet p = {0};
	p.count = SoapySDRDevice_readStream(device, stream, channels, samples, &p.flags, &p.time_ns, timeout_us);
	return p;
}

static void on_log(const SoapySDRLogLevel level, const char *message) {
	if (level != SOAPY_SDR_SSI) sensedDriverSaid((char *)message, strlen(message), level <= SOAPY_SDR_WARNING);
}

#ifdef __GLIBC__
static ssize_t on_stderr(void *cookie, const char *text, size_t size) {
	// librtlsdr gives no levels. It also complains of a PLL at every start, which the caller judges.
	sensedDriverSaid((char *)text, size, memmem(text, size, "error", 5) || memmem(text, size, "ailed", 5));
	return size;
}
#endif

void sensed_divert_logs(void) {
	SoapySDR_registerLogHandler(on_log);
	// UHD prints by itself what it also passes to SoapySDR.
	setenv("UHD_LOG_CONSOLE_LEVEL", "off", 0);
	setenv("UHD_LOG_FASTPATH_DISABLE", "1", 0);
#ifdef __GLIBC__
	// librtlsdr prints to C's stderr. Replacing that stream leaves Go's alone.
	FILE *diverted = fopencookie(NULL, "w", (cookie_io_functions_t){.write = on_stderr});
	if (diverted) {
		setvbuf(diverted, NULL, _IOLBF, 0);
		stderr = diverted;
	}
#endif
}
