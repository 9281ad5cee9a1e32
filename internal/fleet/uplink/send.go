package uplink

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"sensed/internal/fleet/link"
)

const (
	// batchBytes takes about 2.6 s at 50 kbit/s.
	batchBytes = 16 << 10
	// The wait for an acknowledgement doubles from leastTimeout after each that is missed.
	leastTimeout, mostTimeout = 3 * time.Second, 30 * time.Second
	retryAfter                = 300 * time.Millisecond
)

// Conn is a connection to the hubs' stream.
type Conn interface {
	// Publish returns once the message is stored.
	Publish(ctx context.Context, subject string, data []byte) error
	IsClosed() bool
	Close()
}

// send empties the spool until ctx is done. Only one batch is on its way at a
// time, so a stream never holds a report before an earlier one of its part.
func (u *Uplink) send(ctx context.Context) {
	var conn Conn
	defer func() {
		if conn != nil {
			conn.Close()
		}
	}()
	// greeted says that the hub has been told the time since the last fault.
	greeted := false
	var fault string
	var trip time.Duration
	for timeout := leastTimeout; ctx.Err() == nil; {
		records, remove := u.spool.peek(batchBytes)
		if len(records) == 0 {
			select {
			case <-u.spooled:
			case <-ctx.Done():
			}
			continue
		}
		batch, n := mergeRecords(records)
		if len(batch.Reports) == 0 {
			u.dropped.Add(1)
			remove(1)
			continue
		}
		var err error
		began := time.Now()
		if conn == nil || conn.IsClosed() {
			conn, err = u.cfg.Dial(ctx)
			trip, greeted = time.Since(began), false
		}
		parts := batch.Reports[len(batch.Reports)-1].Parts
		publish := func(m link.Message) {
			began, m.TripS = time.Now(), trip.Seconds()
			err = u.publish(ctx, conn, m, parts, timeout)
			trip = time.Since(began)
		}
		if err == nil && !greeted {
			// A backlog travels slowly, and may be of an earlier boot, so the hub first learns the clock from an empty message.
			publish(link.Message{Run: u.run, Simulated: u.simulated, Boot: u.cfg.Clock().Boot})
		}
		if err == nil {
			publish(batch)
		}
		if greeted = err == nil; greeted {
			remove(n)
			if timeout, fault = max(leastTimeout, timeout*9/10), ""; !u.connected.Swap(true) {
				u.cfg.Log.Info("sending to the hub", "hub", u.cfg.Access.String(), "waiting", u.Status().Waiting)
			}
			continue
		}
		if u.connected.Store(false); errors.Is(err, context.DeadlineExceeded) {
			timeout = min(2*timeout, mostTimeout)
		}
		if ctx.Err() == nil && (fault == "" || errors.Is(err, nats.ErrAuthorization) && fault != err.Error()) {
			fault = err.Error()
			u.cfg.Log.Warn("the hub takes no reports, so they wait on disk: check its address, the password, the certificate and the room on its disk", "hub", u.cfg.Access.String(), "error", err)
		}
		select {
		case <-time.After(retryAfter):
		case <-ctx.Done():
		}
	}
}

// dial gives up when ctx is done. The connection closes at its first fault, which ends any wait on it.
func (u *Uplink) dial(ctx context.Context) (Conn, error) {
	type result struct {
		conn *nats.Conn
		err  error
	}
	done := make(chan result)
	go func() {
		conn, err := u.cfg.Access.Connect(nats.NoReconnect(), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
		select {
		case done <- result{conn, err}:
		case <-ctx.Done():
			conn.Close()
		}
	}()
	select {
	case r := <-done:
		if r.err != nil {
			return nil, r.err
		}
		return natsConn{r.conn}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

type natsConn struct{ *nats.Conn }

func (c natsConn) Publish(ctx context.Context, subject string, data []byte) error {
	stream, err := jetstream.New(c.Conn)
	if err == nil {
		_, err = stream.Publish(ctx, subject, data)
	}
	if err != nil && errors.Is(c.LastError(), nats.ErrPermissionViolation) {
		return c.LastError()
	}
	return err
}

// mergeRecords makes one message of the first n records, which are of one run.
func mergeRecords(records [][]byte) (batch link.Message, n int) {
	for _, record := range records {
		m, err := link.Decode(record)
		if err != nil || n > 0 && m.Run != batch.Run {
			break
		}
		m.Reports = append(batch.Reports, m.Reports...)
		batch, n = m, n+1
	}
	return batch, n
}

// publish returns once every part of a batch is stored.
func (u *Uplink) publish(ctx context.Context, conn Conn, batch link.Message, parts []int, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	now := u.cfg.Clock()
	now.BootS += u.cfg.ClockOffsetS
	if batch.Earlier = batch.Boot != now.Boot; !batch.Earlier {
		batch.BootS = now.BootS
	}
	// A spool may be from before the station was renamed.
	batch.Station, batch.SentS = u.cfg.Access.User, now.UpS+now.BootS-batch.BootS
	errs := make([]error, len(parts))
	var sending sync.WaitGroup
	for i, part := range parts {
		sending.Go(func() {
			data := batch.ForPart(part).Encode()
			if errs[i] = conn.Publish(ctx, link.Subject(batch.Station, part), data); errs[i] == nil {
				u.sent.Add(1)
				u.sentBytes.Add(uint64(len(data)))
			}
		})
	}
	sending.Wait()
	return cmp.Or(errs...)
}
