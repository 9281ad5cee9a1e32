package history

import (
	"testing"
	"time"

	"sensed/detect/event"
)

// reject plays a second in which some artefacts end and others go on.
func (r *rig) reject(ended, ongoing []event.Artefact) {
	r.elapsed += time.Second
	r.Observe(&event.Update{Plan: r.plan, ElapsedS: r.elapsed.Seconds(), Artefacts: ended, Ongoing: ongoing})
}

func TestWhatGoesOnOutlastsACrash(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, Config{Dir: dir})
	for range 3600 {
		lengthS := r.elapsed.Seconds() + 1
		r.reject(nil, []event.Artefact{{ID: 1, Reason: event.Comb, Start: noon, DurationS: lengthS, Ongoing: true}})
		if r.Observe(event.OngoingInterference{{ID: 1, UID: "i1", Class: event.Interference, Start: noon, DurationS: lengthS, LostS: lengthS, Ongoing: true}}); r.elapsed%(5*writeEvery) == 0 {
			r.save()
		}
	}
	r.release()
	next := newRig(t, Config{Dir: dir})
	next.save()
	must(t, next.check(t.Context()))
	artefacts, err := next.reader.Artefacts(t.Context(), event.Filter{Limit: 9})
	if must(t, err); len(artefacts) != 1 || artefacts[0].Ongoing || artefacts[0].DurationS < 3600/regrowth || next.mends > 0 {
		t.Errorf("got %+v", artefacts)
	}
	events, err := next.reader.Interference(t.Context(), event.Filter{Limit: 9, Since: noon.Add(58 * time.Minute)})
	if must(t, err); len(events) != 1 || events[0].Ongoing || events[0].DurationS < 3540 {
		t.Errorf("got %+v", events)
	}
	if later, err := next.reader.Interference(t.Context(), event.Filter{Limit: 9, Since: noon.Add(61 * time.Minute)}); len(later) > 0 || err != nil {
		t.Errorf("after the crash: %+v, %v", later, err)
	}
}

func TestAFloodOfArtefactsSparesTheProtectedChannels(t *testing.T) {
	r := newRig(t, Config{Dir: t.TempDir()})
	guard := r.plan.Nearest(121.5e6)
	for i := range 1800 {
		at := map[bool]int{true: guard}[i%100 == 99]
		if r.reject([]event.Artefact{{ID: uint64(i), Reason: event.Blip, Start: r.now(), Covered: r.plan.Channels[at : at+1]}}, nil); i%60 == 0 {
			r.save()
		}
	}
	r.stop()
	r.save()
	all, err := r.reader.Artefacts(t.Context(), event.Filter{Limit: 5000})
	must(t, err)
	protected, err := r.reader.Artefacts(t.Context(), event.Filter{Limit: 5000, FrequencyHz: 121.5e6})
	if must(t, err); len(protected) != 18 || len(all) > 18+rationBurst+10 || len(all)+int(r.Status().DroppedArtefacts) != 1800 {
		t.Errorf("%d were stored, %d of them on 121.5, and %d dropped", len(all), len(protected), r.Status().DroppedArtefacts)
	}
}
