package notify

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"
)

// keepAliveS has a broker send the last will 45 s after a station falls silent.
const keepAliveS = 30

// errLost names the likely cause of a connection that keeps ending, since a broker lets only one client have a name.
var errLost = errors.New("the connection was lost: if that keeps happening, check that no other station has the same --station")

var (
	errLacking   = errors.New("it lacks QoS 1 or retained messages: turn them on at the broker")
	errOldBroker = errors.New("it does not speak MQTT 5, the only version that sensed has: upgrade it, or put a mosquitto bridge in between")
)

// oldRefusal is the whole CONNACK with which a broker of MQTT 3 turns down a later version. paho takes it for a packet that was cut short.
const oldRefusal = "\x20\x02\x00\x01"

// overheard is a connection that keeps the first bytes that are read from it.
type overheard struct {
	net.Conn
	first []byte
}

func (c *overheard) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.first = append(c.first, p[:min(n, len(oldRefusal)-len(c.first))]...)
	return n, err
}

// refusal says that a broker will never take a message. The connection is still good.
type refusal struct{ error }

func isRefusal(err error) bool {
	_, is := errors.AsType[refusal](err)
	return is
}

// session is one connection to a broker. It keeps nothing for the next: the outbox does that.
type session struct {
	conn           net.Conn
	client         *paho.Client
	maxPacketBytes int
}

// connect opens a session. will may be nil. retained is called with the topic of each retained message that a subscription finds.
func (b *Broker) connect(ctx context.Context, clientID string, will *paho.WillMessage, retained func(topic string)) (*session, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	dial := (&net.Dialer{}).DialContext
	if b.TLS {
		dial = (&tls.Dialer{Config: &tls.Config{RootCAs: b.Roots}}).DialContext
	}
	conn, err := dial(ctx, "tcp", b.address())
	if err != nil {
		return nil, explain(err, "mqtt")
	}
	heard := &overheard{Conn: conn}
	s := &session{conn: conn, client: paho.NewClient(paho.ClientConfig{
		Conn: packets.NewThreadSafeConn(heard), PacketTimeout: answerTimeout,
		OnPublishReceived: []func(paho.PublishReceived) (bool, error){func(r paho.PublishReceived) (bool, error) {
			if r.Packet.Retain {
				retained(r.Packet.Topic)
			}
			return true, nil
		}},
	})}
	// paho makes room for as many incoming messages as it allows, which is otherwise 65,535.
	ack, err := s.client.Connect(ctx, &paho.Connect{
		ClientID: clientID, CleanStart: true, KeepAlive: keepAliveS, WillMessage: will,
		Username: b.User, UsernameFlag: b.User != "", Password: []byte(b.Password), PasswordFlag: b.Password != "",
		Properties: &paho.ConnectProperties{ReceiveMaximum: new(uint16(64)), RequestProblemInfo: true},
	})
	switch {
	case err == nil:
	case errors.Is(err, io.EOF) && string(heard.first) == oldRefusal:
		return nil, errOldBroker
	case errors.Is(err, io.EOF):
		// Some old brokers hang up without a word.
		return nil, errors.New("it closed the connection: check the scheme and the port, and that it speaks MQTT 5")
	case ack == nil:
		return nil, explain(err, "mqtt")
	case ack.ReasonCode == packets.ConnackUnsupportedProtocolVersion:
		return nil, errOldBroker
	case ack.ReasonCode == packets.ConnackRetainNotSupported || ack.ReasonCode == packets.ConnackQoSNotSupported:
		return nil, errLacking
	case ack.ReasonCode == packets.ConnackBadUsernameOrPassword || ack.ReasonCode == packets.ConnackNotAuthorized:
		return nil, errors.New("it did not let sensed in: check the user in --mqtt, and --mqtt-password-file")
	default:
		return nil, fmt.Errorf("it refused the connection (%s): look at the broker's own log", shortReason((&packets.Connack{ReasonCode: ack.ReasonCode}).Reason()))
	}
	if qos := ack.Properties.MaximumQoS; !ack.Properties.RetainAvailable || qos != nil && *qos == 0 {
		s.close()
		return nil, errLacking
	}
	if limit := ack.Properties.MaximumPacketSize; limit != nil {
		s.maxPacketBytes = int(*limit)
	}
	return s, nil
}

// shortReason keeps the name of a reason code, without the standard's definition.
func shortReason(reason string) string {
	name, _, _ := strings.Cut(reason, " - ")
	return name
}

// await runs an exchange, and closes the connection if it takes too long. paho's own timeout does not cover a write.
func (s *session) await(ctx context.Context, exchange func(context.Context)) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { s.conn.Close() })()
	exchange(ctx)
}

// publish returns once the broker has acknowledged a message.
func (s *session) publish(ctx context.Context, topic string, payload []byte, retain bool) (err error) {
	// A broker would end the connection at each try.
	const headerBytes = 10
	if s.maxPacketBytes > 0 && headerBytes+len(topic)+len(payload) > s.maxPacketBytes {
		return refusal{fmt.Errorf("a message on %s is too long for it: raise the broker's max_packet_size", topic)}
	}
	var ack *paho.PublishResponse
	s.await(ctx, func(ctx context.Context) {
		ack, err = s.client.Publish(ctx, &paho.Publish{Topic: topic, Payload: payload, QoS: 1, Retain: retain})
	})
	switch {
	case err == nil:
		return nil
	case ack == nil && errors.Is(err, context.DeadlineExceeded):
		return explain(err, "mqtt")
	case ack == nil:
		return errLost
	case ack.ReasonCode == packets.PubackQuotaExceeded:
		return errors.New("its quota is used up: look at the broker's own log")
	}
	return refusal{fmt.Errorf("it refused a message on %s (reason 0x%02X): let this user publish there", topic, ack.ReasonCode)}
}

// publishJSON publishes an event, which is not retained.
func (s *session) publishJSON(ctx context.Context, topic string, message any) error {
	payload, err := json.Marshal(message)
	if err != nil {
		return refusal{err}
	}
	return s.publish(ctx, topic, payload, false)
}

// survey asks for the retained messages that match a filter. A broker may deny that, and a dead one shows at the next message.
func (s *session) survey(ctx context.Context, filter string) {
	s.await(ctx, func(ctx context.Context) {
		_, _ = s.client.Subscribe(ctx, &paho.Subscribe{Subscriptions: []paho.SubscribeOptions{{Topic: filter, NoLocal: true}}})
	})
}

// close ends the session, and has the broker send any last will.
func (s *session) close() {
	// Where either fails the connection is gone, which has the same effect.
	_ = s.conn.SetWriteDeadline(time.Now().Add(100 * time.Millisecond))
	_ = s.client.Disconnect(&paho.Disconnect{ReasonCode: packets.DisconnectDisconnectWithWillMessage})
}

// publishOnce connects under a name of its own, so that it does not take a running daemon's place.
func (b *Broker) publishOnce(ctx context.Context, topic string, message any) error {
	s, err := b.connect(ctx, "sensed"+rand.Text()[:12], nil, func(string) {})
	if err != nil {
		return err
	}
	defer s.close()
	return s.publishJSON(ctx, topic, message)
}
