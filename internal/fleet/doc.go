// Package fleet holds the types in which a hub and a station describe their network to the API.
// Beneath it, uplink sends a station's reports, hub fuses them, and link is what the two agree on.
package fleet
