// Package api serves a station or a hub over REST, WebSocket and Prometheus, and holds the live page.
//
// It reads the Sources that the daemon gives it, and turns them into the JSON types that users see.
// It keeps no state but that of its clients, and no client can make a radio wait.
package api
