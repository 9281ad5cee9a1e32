// A SoapySDR module for every radio but the RTL-SDR. Each answers as its own driver does, and is attached by the control of its name.
// Without STANDIN_IQ or a file "air", each sample's I is its position modulo 2000.
// Other controls: stall, 12bit (full scale is 2048), nolock, nofirmware and usb2 (for the B210), txrx (a USRP's antenna is
// on TX/RX), replugged (a Pluto has another address).
#include <SoapySDR/Device.hpp>
#include <SoapySDR/Logger.hpp>
#include <SoapySDR/Registry.hpp>
#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "standin.h"
#include "air.h"

using SoapySDR::Kwargs;
using SoapySDR::KwargsList;
using SoapySDR::Range;
using SoapySDR::RangeList;
using SoapySDR::Stream;
using Names = std::vector<std::string>;
using Name = const std::string &;

static double half_band(double offset, double rate) { return skirt(offset, 0.4 * rate, 0.6 * rate); }

// Radio streams in real time. Its noise is 3 steps of a 12-bit converter at the usual gain.
class Radio : public SoapySDR::Device {
	double start_s = 0, checked_s = 0;
	bool attached = true, stalled = false;
	int64_t position = 0;
	FILE *iq = open_iq();
	air a = {};
	bool on_air = read_air(&a);
	// burst holds the samples before position arrived.
	std::vector<int16_t> burst;
	int64_t arrived = 0;

	// Samples come a millisecond's worth at a time, as a network card hands them over.
	void receive() {
		const size_t n = run * std::ceil(rate / run / 1000);
		// What the link cannot carry is dropped without a word.
		if (rate > link_hz && position / n % 100 == 0 && position > 0) position += n * 100 * std::llround(rate / link_hz - 1);
		burst.resize(2 * n);
		arrived = position + n;
		wait_until(start_s + arrived / rate);
		if (on_air) listen(n);
		else if (iq) play(iq, 4 * position, burst.data(), 4 * n);
		else for (size_t i = 0; i < n; i++) burst[2 * i] = (position + i) % 2000, burst[2 * i + 1] = 2047;
	}

	void listen(size_t n) {
		front_end f = {center, rate, noise * std::pow(10, excess_db() / 20), 1, response};
		// An open port has only the receiver's own noise, and what leaks across the switch.
		if (port != "" && (port == "TX/RX") != antenna_on_txrx) f.noise /= 2, f.signal = 0.005;
		for (size_t done = 0; done < n; done += run) {
			float out[2 * run];
			hear(&a, f, position + done, out);
			for (int i = 0; i < 2 * run; i++) burst[2 * done + i] = std::clamp(out[i], -32768.0f, 32767.0f);
		}
	}

protected:
	std::string control, port;
	bool antenna_on_txrx = is_set("txrx"), stamps = false, eight_bits = false;
	double rate = 1e6, center = 0, gain = 0, link_hz = INFINITY, queue_s = 0.5, noise = 48;
	Range gains = {0, 73, 1};
	double (*response)(double, double) = half_band;
	// excess_db is the gain over the usual one.
	virtual double excess_db() const { return gain - 2 * gains.maximum() / 3; }

public:
	Radio(Name control) : control(control) { note("open 0"); }
	~Radio() {
		if (iq) fclose(iq);
		free(a.speech);
		note("close");
	}
	size_t getNumChannels(int) const override { return 1; }
	std::string getNativeStreamFormat(int, size_t, double &scale) const override {
		scale = eight_bits ? 128 : is_set("12bit") ? 2048 : 32768;
		return eight_bits ? "CS8" : "CS16";
	}
	bool hasGainMode(int, size_t) const override { return true; }
	void setGainMode(int, size_t, bool on) override { note("agc %d", on); }
	Names listGains(int, size_t) const override { return {"PGA"}; }
	Range getGainRange(int, size_t, Name) const override { return gains; }
	void setGain(int, size_t, Name, double db) override { note("gain %g", gain = db); }
	double getGain(int, size_t, Name) const override { return gain; }
	RangeList getFrequencyRange(int, size_t) const override { return {{50e6, 2200e6}}; }
	void setFrequency(int, size_t, double hz, const Kwargs &) override { note("center %.0f", center = hz); }
	double getFrequency(int, size_t) const override { return center; }
	void setSampleRate(int, size_t, double hz) override { note("rate %.0f", rate = hz); }
	double getSampleRate(int, size_t) const override { return rate; }

	Stream *setupStream(int, Name format, const std::vector<size_t> &, const Kwargs &) override {
		note("format %s", format.c_str());
		return reinterpret_cast<Stream *>(this);
	}
	int activateStream(Stream *, int, long long, size_t) override {
		start_s = now_s();
		return 0;
	}
	// The device's clock did not start with the stream.
	long long getHardwareTime(Name) const override { return 7000000000 + std::llround((now_s() - start_s) * 1e9); }
	int readStream(Stream *, void *const *bufs, size_t n, int &flags, long long &time_ns, long timeout_us) override {
		if (now_s() - checked_s > 0.01) checked_s = now_s(), attached = is_set(control.c_str()), stalled = is_set("stall");
		if (!attached) return SOAPY_SDR_STREAM_ERROR;
		if (stalled) {
			usleep(timeout_us);
			return SOAPY_SDR_TIMEOUT;
		}
		if (int64_t live = (now_s() - start_s) * rate; live - position > queue_s * rate) {
			position = live;
			SoapySDR::log(SOAPY_SDR_SSI, "O");
			return SOAPY_SDR_OVERFLOW;
		}
		if (position >= arrived) receive();
		n = std::min<int64_t>({int64_t(n), 363, arrived - position});
		const int16_t *from = &*(burst.end() - 2 * (arrived - position));
		if (eight_bits) for (size_t i = 0; i < 2 * n; i++) ((int8_t *)bufs[0])[i] = from[i] >> 8;
		else memcpy(bufs[0], from, 4 * n);
		flags = stamps ? SOAPY_SDR_HAS_TIME : 0;
		time_ns = 7000000000 + std::llround(position / rate * 1e9);
		position += n;
		return n;
	}
};

// USRP stamps its packets, and has a ppm that does nothing.
class USRP : public Radio {
	std::string model;

public:
	USRP(Name control, Name model) : Radio(control), model(model) {
		stamps = true, port = "RX2", gains = {0, 38, 0.5};
		SoapySDR::log(SOAPY_SDR_INFO, "Opening a stand-in USRP");
	}
	std::string getHardwareKey() const override { return model; }
	Names listAntennas(int, size_t) const override { return {"TX/RX", "RX2", "CAL"}; }
	void setAntenna(int, size_t, Name name) override { note("antenna %s", (port = name).c_str()); }
	std::string getAntenna(int, size_t) const override { return port; }
	Range getGainRange(int, size_t) const override { return gains; }
	bool hasHardwareTime(Name) const override { return true; }
	Names listSensors(int, size_t) const override { return {"lo_locked"}; }
	std::string readSensor(int, size_t, Name) const override { return is_set("nolock") ? "false" : "true"; }
};

// Decimating is an N210 or an X310, which divide a fixed clock. An odd divisor leaves only the CIC filter.
class Decimating : public USRP {
	double clock;
	static double cic(double offset, double rate) { return offset ? std::pow(std::sin(M_PI * offset / rate) / (M_PI * offset / rate), 4) : 1; }

public:
	Decimating(Name control, Name model, double clock) : USRP(control, model), clock(clock) {}
	RangeList getSampleRateRange(int, size_t) const override {
		RangeList rates;
		for (int n = 512; n >= 4; n -= n > 256 ? 4 : n > 128 ? 2 : 1) rates.emplace_back(clock / n, clock / n);
		return rates;
	}
	void setSampleRate(int, size_t, double hz) override {
		int divisor = std::clamp(std::round(clock / hz), 4.0, 512.0);
		Radio::setSampleRate(0, 0, clock / divisor);
		if ((response = divisor % 2 ? cic : half_band) == cic)
			SoapySDR::log(SOAPY_SDR_WARNING, "[CORES] The requested decimation is odd; the user should expect CIC rolloff.\n");
	}
};

// B210 lists the rates of its present clock, and moves the clock to suit a rate. A frame holds 2,044 samples.
class B210 : public USRP {
	double clock = 16e6, frames;

public:
	B210(const Kwargs &args) : USRP("b210", "B210"), frames(args.count("num_recv_frames") ? std::stod(args.at("num_recv_frames")) : 16) {
		gains = {0, 76, 1};
		note("frames %g", frames);
		SoapySDR::logf(SOAPY_SDR_INFO, "[B200] Operating over USB %d.", is_set("usb2") ? 2 : 3);
	}
	RangeList getSampleRateRange(int, size_t) const override {
		RangeList rates;
		for (int n = 128; n >= 1; n--) rates.emplace_back(clock / n, clock / n);
		return rates;
	}
	void setSampleRate(int, size_t, double hz) override {
		if (hz > 61.44e6) throw std::runtime_error("Requested sampling rate exceeds maximum tick rate of 61.44 MHz.");
		for (clock = hz; 2 * clock <= 61.44e6;) clock *= 2;
		Radio::setSampleRate(0, 0, hz);
		queue_s = frames * 2044 / hz;
	}
};

// HackRF has a filter within three quarters of its rate, and reports a bandwidth of 0 for it. Each stage rounds down to its step.
class HackRF : public Radio {
	std::map<std::string, double> stages;

public:
	Names listGains(int, size_t) const override { return {"LNA", "AMP", "VGA"}; }
	Range getGainRange(int, size_t, Name name) const override { return name == "LNA" ? Range(0, 40, 8) : name == "VGA" ? Range(0, 62, 2) : Range(0, 14, 14); }
	void setGain(int, size_t, Name name, double db) override {
		Range r = getGainRange(0, 0, name);
		stages[name] = r.step() * std::floor(std::clamp(db, 0.0, r.maximum()) / r.step());
		note("gain %g", gain = stages["LNA"] + stages["AMP"] + stages["VGA"]);
	}
	HackRF() : Radio("hackrf") {
		gains = {0, 116, 1}, eight_bits = true, noise = 3 * 256;
		response = [](double offset, double rate) { return skirt(offset, 0.375 * rate, 0.5 * rate); };
	}
	std::vector<double> listSampleRates(int, size_t) const override {
		std::vector<double> rates;
		for (double hz = 1e6; hz <= 20e6; hz += 1e6) rates.push_back(hz);
		return rates;
	}
};

// SDRplay's stages are reductions, which SoapySDR's overall gain adds up like any others.
class SDRplay : public Radio {
	std::map<std::string, double> reductions = {{"IFGR", 40}, {"RFGR", 4}};
	static double filter_hz(double rate) { return rate < 5e6 ? 1.536e6 : std::min(std::floor(rate / 1e6), 8.0) * 1e6; }
	double excess_db() const override { return 45 - reductions.at("IFGR") + 6 * (4 - reductions.at("RFGR")); }

public:
	SDRplay() : Radio("sdrplay") {
		response = [](double offset, double rate) { return skirt(offset, filter_hz(rate) / 2, 0.65 * filter_hz(rate)); };
	}
	Names listGains(int, size_t) const override { return {"IFGR", "RFGR"}; }
	Range getGainRange(int, size_t, Name name) const override { return name == "IFGR" ? Range(20, 59) : Range(0, 9); }
	void setGain(int, size_t, Name name, double db) override { note("%s %g", name.c_str(), reductions[name] = db); }
	double getGain(int, size_t, Name name) const override { return reductions.at(name); }
	RangeList getSampleRateRange(int, size_t) const override { return {{500e3, 500e3}, {1e6, 1e6}, {2e6, 10.66e6}}; }
	double getBandwidth(int, size_t) const override { return filter_hz(rate); }
};

// Plain is a radio with nothing particular but its rates and its link.
class Plain : public Radio {
	RangeList rates;

public:
	Plain(Name control, RangeList rates, double link = INFINITY) : Radio(control), rates(rates) { link_hz = link; }
	RangeList getSampleRateRange(int, size_t) const override { return rates; }
};

// listed returns those of some devices that are attached, and have every key of args that they have at all.
static KwargsList listed(const Kwargs &args, std::map<std::string, Kwargs> devices) {
	KwargsList found;
	for (auto &[control, device] : devices) {
		auto differs = [&](auto &pair) { return args.count(pair.first) && args.at(pair.first) != pair.second; };
		if (is_set(control.c_str()) && std::none_of(device.begin(), device.end(), differs)) found.push_back(device);
	}
	return found;
}

static KwargsList find_usrps(const Kwargs &args) {
	// The real driver passes this on only after it has opened some USRP. Before that, only the USB bus shows the radio.
	if (is_set("nofirmware")) {
		SoapySDR::log(SOAPY_SDR_WARNING, "[B200] EnvironmentError: IOError: Could not find path for image: usrp_b200_fw.hex");
		return {};
	}
	return listed(args, {
		{"usrp", {{"type", "usrp2"}, {"serial", "F5A1"}, {"label", " F5A1"}}},
		{"x310", {{"type", "x300"}, {"product", "X310"}, {"serial", "F5A2"}}},
		{"b210", {{"type", "b200"}, {"product", "B210"}, {"serial", "F5A3"}}},
	});
}

static SoapySDR::Device *make_usrp(const Kwargs &args) {
	if (args.at("type") == "b200") return new B210(args);
	return args.at("type") == "x300" ? new Decimating("x310", "X310", 200e6) : new Decimating("usrp", "N210r4", 100e6);
}

static std::string pluto_uri() { return is_set("replugged") ? "usb:1.9.5" : "usb:1.4.5"; }

// Once it has found a Pluto, the driver never looks again. Each test's folder stands for a process of its own.
static KwargsList find_pluto(const Kwargs &args) {
	static std::map<std::string, KwargsList> found;
	KwargsList &results = found[getenv("STANDIN_DIR") ?: ""];
	if (results.empty()) results = listed(args, {{"plutosdr", {{"device", "PlutoSDR"}, {"uri", pluto_uri()}}}});
	return results;
}

static SoapySDR::Device *make_pluto(const Kwargs &args) {
	if (!is_set("plutosdr") || args.at("uri") != pluto_uri()) throw std::runtime_error("no device context found");
	return new Plain("plutosdr", {{65105, 61.44e6}}, 4e6);
}

#define REGISTER(driver, device, ...) \
	static SoapySDR::Registry driver(#driver, [](const Kwargs &args) { return listed(args, {{#driver, __VA_ARGS__}}); }, \
		[](const Kwargs &) -> SoapySDR::Device * { return new device; }, SOAPY_SDR_ABI_VERSION)

static const RangeList airspy_rates = {{10e6, 10e6}, {2.5e6, 2.5e6}}, any_rate = {{65105, 61.44e6}};

static SoapySDR::Registry uhd("uhd", find_usrps, make_usrp, SOAPY_SDR_ABI_VERSION);
static SoapySDR::Registry plutosdr("plutosdr", find_pluto, make_pluto, SOAPY_SDR_ABI_VERSION);
REGISTER(hackrf, HackRF, {{"serial", "A1"}});
REGISTER(sdrplay, SDRplay, {{"serial", "A2"}});
REGISTER(airspy, Plain("airspy", airspy_rates), {{"serial", "A3"}});
REGISTER(other, Plain("other", any_rate), {{"serial", "A4"}});
