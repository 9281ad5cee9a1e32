//go:build cgo

package soapy

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	noPermission = "permission denied, so join the group plugdev and replug the radio"
	getFirmware  = "install soapysdr-module-uhd and uhd-host, and run sudo uhd_images_downloader -i /usr/share/uhd/images"
)

// usbRadios are the vendor and product IDs of radios on USB, with the driver of each.
var usbRadios = map[string]struct{ name, driver string }{
	"0bda:2832": {"an RTL-SDR", "rtlsdr"}, "0bda:2838": {"an RTL-SDR", "rtlsdr"},
	"2500:0020": {"a USRP B200", "uhd"}, "2500:0021": {"a USRP B200", "uhd"}, "2500:0022": {"a USRP B200", "uhd"},
	"3923:7813": {"a USRP B200", "uhd"}, "3923:7814": {"a USRP B200", "uhd"},
	"1d50:60a1": {"an Airspy", "airspy"}, "1d50:6089": {"a HackRF", "hackrf"}, "0456:b673": {"a Pluto", "plutosdr"},
}

// hiddenRadio says why a radio that is plugged in was not listed, or returns nil if there is no sign of one. Drivers
// leave such a radio out, and at most log a line. So the drivers' log is read, and then the USB devices under root.
func hiddenRadio(log string, root fs.FS, args string) error {
	wanted := func(driver string) bool {
		return !strings.Contains(args, "driver=") || strings.Contains(args, "driver="+driver)
	}
	switch {
	case wanted("rtlsdr") && strings.Contains(log, "rtlsdr_get_device_usb_strings"):
		// Listing a dongle opens it.
		return fmt.Errorf("an RTL-SDR is plugged in, but %w: %s", ErrNoAccess, noPermission)
	// UHD passes its warnings on only once some USRP has been opened. Before that, the bus must tell.
	case wanted("uhd") && (strings.Contains(log, "Could not find path for image") || strings.Contains(log, "uhd_images_downloader")):
		return errors.New("a USRP is plugged in, but its firmware is missing: " + getFirmware)
	case strings.Contains(args, "addr="):
		return nil
	}
	// If a serial number is asked for, what is on the bus may be another radio, and work well.
	named := strings.Contains(args, "serial=")
	images, _ := fs.Glob(root, "usr/share/uhd/images/usrp_b200_fw.hex")
	versioned, _ := fs.Glob(root, "usr/share/uhd/*/images/usrp_b200_fw.hex")
	devices, _ := fs.Glob(root, "sys/bus/usb/devices/*") // The pattern is valid.
	for _, dir := range devices {
		read := func(name string) string {
			text, _ := fs.ReadFile(root, path.Join(dir, name))
			return strings.TrimSpace(string(text))
		}
		known, found := usbRadios[read("idVendor")+":"+read("idProduct")]
		if !found || !wanted(known.driver) {
			continue
		}
		bus, _ := strconv.Atoi(read("busnum"))
		number, _ := strconv.Atoi(read("devnum"))
		if !mayUse(root, fmt.Sprintf("dev/bus/usb/%03d/%03d", bus, number)) {
			return fmt.Errorf("%s is plugged in, but %w: install soapysdr-module-%s, join the group plugdev and replug the radio", known.name, ErrNoAccess, known.driver)
		} else if known.driver == "uhd" && len(images)+len(versioned) == 0 {
			return errors.New(known.name + " is plugged in, but its firmware is missing: " + getFirmware)
		} else if named {
			continue
		}
		return fmt.Errorf("%s is plugged in, but no driver lists it: install soapysdr-module-%s", known.name, known.driver)
	}
	return nil
}

// mayUse reports whether this user may write to a device's node, as libusb must. Everyone may read one.
func mayUse(root fs.FS, node string) bool {
	stat, err := fs.Stat(root, node)
	if err != nil {
		return false
	}
	return stat.Mode()&0o002 != 0 || unix.Access("/"+node, unix.W_OK) == nil
}
