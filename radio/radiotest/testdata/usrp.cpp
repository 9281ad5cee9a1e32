// A SoapySDR module that behaves like a USRP N210: CS16, one timestamped packet
// per read, rates of 100 MHz over an even number, and a ppm that does nothing.
// Without STANDIN_IQ, each sample's I is its position modulo 2000.
// Controls: usrp (attached), stall, 12bit (full scale is 2048), nolock.
#include <SoapySDR/Device.hpp>
#include <SoapySDR/Logger.hpp>
#include <SoapySDR/Registry.hpp>
#include <algorithm>
#include <cmath>
#include <cstring>
#include "standin.h"

using SoapySDR::Kwargs;
using SoapySDR::Range;
using SoapySDR::Stream;
using Names = std::vector<std::string>;
using Name = const std::string &;

class USRP : public SoapySDR::Device {
	double rate = 1e6, center = 0, gain = 0, start_s = 0, checked_s = 0;
	bool attached = true, stalled = false;
	int64_t position = 0;
	FILE *iq = open_iq();
	// burst holds the samples before position arrived.
	std::vector<int16_t> burst;
	int64_t arrived = 0;

	// Packets come a millisecond's worth at a time, as a network card hands them over.
	void receive() {
		const size_t n = 363 * std::ceil(rate / 363 / 1000);
		burst.resize(2 * n);
		arrived = position + n;
		wait_until(start_s + arrived / rate);
		if (iq) play(iq, 4 * position, burst.data(), 4 * n);
		else for (size_t i = 0; i < n; i++) burst[2 * i] = (position + i) % 2000, burst[2 * i + 1] = 2047;
	}

public:
	~USRP() {
		if (iq) fclose(iq);
		note("close");
	}
	size_t getNumChannels(int) const override { return 1; }
	std::string getNativeStreamFormat(int, size_t, double &scale) const override {
		scale = is_set("12bit") ? 2048 : 32768;
		return "CS16";
	}
	Names listAntennas(int, size_t) const override { return {"TX/RX", "RX2"}; }
	void setAntenna(int, size_t, Name name) override { note("antenna %s", name.c_str()); }
	bool hasGainMode(int, size_t) const override { return true; }
	void setGainMode(int, size_t, bool on) override { note("agc %d", on); }
	Range getGainRange(int, size_t) const override { return {0, 38, 0.5}; }
	void setGain(int, size_t, double db) override { note("gain %g", gain = db); }
	double getGain(int, size_t) const override { return gain; }
	SoapySDR::RangeList getFrequencyRange(int, size_t) const override { return {{50e6, 2200e6}}; }
	void setFrequency(int, size_t, double hz, const Kwargs &) override { note("center %.0f", center = hz); }
	double getFrequency(int, size_t) const override { return center; }
	bool hasHardwareTime(Name) const override { return true; }
	long long getHardwareTime(Name) const override { return 7000000000 + std::llround((now_s() - start_s) * 1e9); }
	Names listSensors(int, size_t) const override { return {"lo_locked"}; }
	std::string readSensor(int, size_t, Name) const override { return is_set("nolock") ? "false" : "true"; }
	SoapySDR::RangeList getSampleRateRange(int, size_t) const override {
		SoapySDR::RangeList rates;
		for (int n = 512; n >= 4; n -= 2) rates.emplace_back(100e6 / n, 100e6 / n);
		return rates;
	}
	void setSampleRate(int, size_t, double hz) override {
		note("rate %.0f", rate = 50e6 / std::clamp(std::round(50e6 / hz), 2.0, 256.0));
		if (rate != hz) SoapySDR::log(SOAPY_SDR_WARNING, "The rate was changed:\n  it is not on offer");
	}
	double getSampleRate(int, size_t) const override { return rate; }

	Stream *setupStream(int, Name format, const std::vector<size_t> &, const Kwargs &) override {
		note("format %s", format.c_str());
		return reinterpret_cast<Stream *>(this);
	}
	int activateStream(Stream *, int, long long, size_t) override {
		start_s = now_s();
		return 0;
	}
	int readStream(Stream *, void *const *bufs, size_t n, int &flags, long long &time_ns, long timeout_us) override {
		if (now_s() - checked_s > 0.01) checked_s = now_s(), attached = is_set("usrp"), stalled = is_set("stall");
		if (!attached) return SOAPY_SDR_STREAM_ERROR;
		if (stalled) {
			usleep(timeout_us);
			return SOAPY_SDR_TIMEOUT;
		}
		const double queue_s = 0.5;
		if (int64_t live = (now_s() - start_s) * rate; live - position > queue_s * rate) {
			position = live;
			SoapySDR::log(SOAPY_SDR_SSI, "O");
			return SOAPY_SDR_OVERFLOW;
		}
		if (position >= arrived) receive();
		n = std::min<int64_t>({int64_t(n), 363, arrived - position});
		memcpy(bufs[0], &*(burst.end() - 2 * (arrived - position)), 4 * n);
		flags = SOAPY_SDR_HAS_TIME;
		// The device's clock did not start with the stream.
		time_ns = 7000000000 + std::llround(position / rate * 1e9);
		position += n;
		return n;
	}
};

static SoapySDR::KwargsList find_usrp(const Kwargs &args) {
	if (!is_set("usrp") || (args.count("serial") && args.at("serial") != "F5A1")) return {};
	return {{{"label", "Stand-in USRP F5A1"}, {"serial", "F5A1"}}};
}

static SoapySDR::Device *make_usrp(const Kwargs &) {
	note("open 0");
	SoapySDR::log(SOAPY_SDR_INFO, "Opening a stand-in USRP");
	return new USRP;
}

static SoapySDR::Registry registry("uhd", find_usrp, make_usrp, SOAPY_SDR_ABI_VERSION);
