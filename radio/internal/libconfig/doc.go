// Package libconfig reads the syntax of hyperrealm's libconfig, in which RTLSDR-Airband is configured. The one Go
// library for it says that it is not fit for production.
//
// Such files hold passwords, so no error quotes what it has read.
package libconfig
