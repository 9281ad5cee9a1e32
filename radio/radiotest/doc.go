// Package radiotest lets sources be tested without hardware. It holds the contract that every radio.Source must pass,
// an rtl_tcp server that plays a simulated scene, and stand-ins for the radios under the real drivers.
package radiotest
