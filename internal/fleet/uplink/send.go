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

// send empties the spool until ctx is done. Only one batch is on its way at a
// time, so a stream never holds a report before an earlier one of its part.
func (u *Uplink) send(ctx context.Context) {
	var conn *nats.Conn
	defer func() { conn.Close() }()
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
			conn, err = u.connect(ctx)
			began, trip = time.Now(), time.Since(began)
		}
		if err == nil {
			batch.TripS = trip.Seconds()
			err = u.publish(ctx, conn, batch, timeout)
			trip = time.Since(began)
		}
		if err == nil {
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
			u.cfg.Log.Warn("the hub takes no reports, so they wait on disk: check its address, the password and the certificate", "hub", u.cfg.Access.String(), "error", err)
		}
		select {
		case <-time.After(retryAfter):
		case <-ctx.Done():
		}
	}
}

// connect gives up when ctx is done. The connection closes at its first fault, which ends any wait on it.
func (u *Uplink) connect(ctx context.Context) (*nats.Conn, error) {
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
		return r.conn, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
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
func (u *Uplink) publish(ctx context.Context, conn *nats.Conn, batch link.Message, timeout time.Duration) error {
	stream, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// A spool may be from before the station was renamed.
	batch.Station, batch.SentS = u.cfg.Access.User, u.clockS(time.Now())
	parts := batch.Reports[len(batch.Reports)-1].Parts
	errs := make([]error, len(parts))
	var sending sync.WaitGroup
	for i, part := range parts {
		sending.Go(func() {
			data := batch.ForPart(part).Encode()
			if _, errs[i] = stream.Publish(ctx, link.Subject(batch.Station, part), data); errs[i] == nil {
				u.sent.Add(1)
				u.sentBytes.Add(uint64(len(data)))
			}
		})
	}
	sending.Wait()
	if err = cmp.Or(errs...); err != nil && errors.Is(conn.LastError(), nats.ErrPermissionViolation) {
		return conn.LastError()
	}
	return err
}
