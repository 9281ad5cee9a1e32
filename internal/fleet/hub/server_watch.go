package hub

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// watch closes the stream when it cannot be written, and opens it when it can, until ctx is done.
func (s *Server) watch(ctx context.Context) {
	tick := time.NewTicker(s.cfg.checkEvery)
	defer tick.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		var err error
		if s.conn == nil {
			err = s.resume(ctx)
		} else if err = s.check(ctx); err != nil {
			err = s.pause(err)
		}
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			if !failing {
				s.cfg.Log.Error("the hub takes no reports, so they wait at the stations", "error", err)
			}
			s.cfg.Health(err)
		case failing:
			s.cfg.Log.Info("the hub takes reports again")
			s.cfg.Health(nil)
		}
		failing = err != nil
	}
}

// resume opens the stream only on a disk that can be written. Opening deletes expired messages, and must then note the last number.
func (s *Server) resume(ctx context.Context) error {
	if err := s.checkRoomToOpen(); err != nil {
		return err
	}
	err := s.restart(true)
	if err == nil {
		s.conn, err = s.Connect()
	}
	if err == nil {
		_, err = s.fit(ctx)
	}
	if err != nil {
		return s.pause(err)
	}
	return nil
}

// pause closes the stream, and returns its cause.
func (s *Server) pause(cause error) error { return errors.Join(cause, s.restart(false)) }

// check says why the open stream can take no more.
func (s *Server) check(ctx context.Context) error {
	if free := s.cfg.freeBytes(s.cfg.Dir); free < closeBelowBytes {
		return s.diskFull(free)
	}
	if health := s.nats.Load().Healthz(&server.HealthzOptions{}); health.Error != "" {
		return unwritable(errors.New(health.Error))
	}
	// A server that is too busy to answer keeps its bound until the next check.
	if boundBytes, err := s.fit(ctx); err == nil && boundBytes != s.loggedBytes {
		s.loggedBytes = boundBytes
		s.cfg.Log.Info("the stream is sized to fit the disk, with room for history", "mb", boundBytes/1e6, "wanted_mb", s.cfg.MaxBytes/1e6)
	}
	return nil
}
