// Package notify pushes alerts to a webhook, and alerts, calls and listed channels' states to an MQTT broker.
//
// A Notifier observes the board. It only queues what it is told, so a receiver that is slow or dead never holds up
// the radio. Each receiver has a goroutine that sends one message at a time, and takes it off its queue only when it
// is acknowledged. Alerts therefore arrive in order and at least once.
//
// A webhook's whole URL may be a secret, and an answer may echo it. Errors are therefore made of fixed sentences, and
// quote neither an address nor anything that a receiver has said.
package notify
