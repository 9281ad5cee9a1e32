package daemon

import (
	"context"
	"fmt"

	"sensed/detect/event"
	"sensed/internal/board"
	"sensed/internal/station"
	"sensed/internal/store/clip"
	"sensed/internal/store/reserve"
	"sensed/internal/store/spectrogram"
)

// shareDisk opens the spectrogram, and makes it and the clips give way to the history. It must follow subscribeAll, and
// precede recordClips. clips may be nil.
func (p *process) shareDisk(cfg StationConfig, from provenance, dir string, b *board.Board, clips *clip.Store) {
	simulated := b.Status().Simulated
	tell := func(store string) func(error) {
		return func(err error) { b.Observe(event.Storage{Store: store, Err: err}) }
	}
	keeper := newKeeper(dir, simulated)
	if clips != nil {
		ranks := map[clip.Rank]reserve.Rank{clip.Routine: reserve.RoutineClips, clip.Alerted: reserve.AlertClips, clip.Emergency: reserve.EmergencyClips}
		for given, rank := range ranks {
			keeper.Add(rank, func(bytes int64) int64 {
				return clips.GiveUp(bytes, func(c clip.Clip, own clip.Rank) bool { return own == given && (c.Simulated || !simulated) })
			})
		}
		clips.SetClaim(func(rank clip.Rank, bytes int64) error {
			return keeper.Claim(min(ranks[rank], reserve.AlertClips), bytes)
		})
	}
	b.Subscribe(event.ObserverFunc(func(e event.Event) {
		if s, ok := e.(event.Storage); ok && s.Store == "history" {
			keeper.SetHistoryFailing(s.Err != nil)
		}
	}))
	if cfg.Slices != nil {
		own := spectrogramConfig(dir, from, simulated, keeper)
		own.MaxBytes, own.Live, own.Health, own.Log = cfg.SpectrogramBytes, cfg.Radios[0].Live, tell("spectrogram"), p.log
		store := spectrogram.Open(own)
		p.sources.Spectrogram = store
		from.whenPlayed(b, store.Complete)
		// The store logs its own failure, which is no reason for the daemon to exit with an error.
		p.atExit(func() { _ = store.Close() })
	}
	p.background(context.Background(), func(ctx context.Context) { keeper.Watch(ctx, p.log, tell("spectrogram and clips")) })
}

// newKeeper returns a keeper that gives up the spectrograms in dir. A simulation never costs what is real.
func newKeeper(dir string, simulated bool) *reserve.Keeper {
	keeper := reserve.NewKeeper(dir)
	if keeper.Add(reserve.Spectrogram, spectrogram.In(dir, true).GiveUp); !simulated {
		keeper.Add(reserve.Spectrogram, spectrogram.In(dir, false).GiveUp)
	}
	return keeper
}

func spectrogramConfig(dir string, from provenance, simulated bool, keeper *reserve.Keeper) spectrogram.Config {
	return spectrogram.Config{
		DataDir: dir, Simulated: simulated, Origin: from.origin, Fingerprint: from.fingerprint,
		Claim: func(bytes int64) error { return keeper.Claim(reserve.Spectrogram, bytes) },
	}
}

// importSpectrogram makes an analysis fill the spectrogram in dir. finish returns notes for the user, since a fault here must not cost the calls.
func importSpectrogram(dir string, from provenance, simulated bool, opts *station.Options) (finish func(whole bool) (notes []string)) {
	keeper := newKeeper(dir, simulated)
	cfg := spectrogramConfig(dir, from, simulated, keeper)
	cfg.Import, cfg.MaxBytes = true, spectrogram.In(dir, simulated).MaxBytes()
	store := spectrogram.Open(cfg)
	opts.Slices = store.Offer
	return func(whole bool) []string {
		if whole {
			store.Complete()
		}
		switch err := store.Close(); {
		case err != nil:
			return []string{"the recording's spectrogram was not stored: " + err.Error()}
		case store.Counts().DroppedS > 0:
			return []string{fmt.Sprintf("%.0f s of the recording's spectrogram could not be written: check that the disk has room", store.Counts().DroppedS)}
		case keeper.Short():
			return []string{"the disk of " + dir + " is nearly full, so the oldest spectrogram was deleted to keep room for the history"}
		}
		return nil
	}
}
