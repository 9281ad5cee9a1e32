package advice_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sensed/detect/event"
	"sensed/fusion/advice"
	"sensed/radio/band"
)

// desk feeds a service by hand, in made-up time.
type desk struct {
	*advice.Service
	update event.Update
	told   []string
}

func atDesk(t *testing.T, test func(*desk)) {
	synctest.Test(t, func(t *testing.T) {
		plan, err := band.NewPlan(126e6, 128e6, 0, nil)
		if err != nil {
			t.Fatal(err)
		}
		d := &desk{update: event.Update{Plan: plan, Ledger: make([]event.Tally, len(plan.Channels))}}
		d.Service = advice.Start(event.ObserverFunc(func(e event.Event) { d.told = append(d.told, fmt.Sprint(e)) }), 300, false)
		defer d.Close()
		test(d)
	})
}

// pulse sends the ledger, and returns the advice that comes of it.
func (d *desk) pulse() advice.Advice {
	d.update.Pulse = &event.Pulse{}
	d.Observe(&d.update)
	synctest.Wait()
	return d.Advice()
}

// listen reports 3 s of quiet on the channels from low up to high, and the rest unknown.
func (d *desk) listen(low, high int) advice.Advice {
	clear(d.update.Ledger)
	for i := low; i < high; i++ {
		d.update.Ledger[i] = event.Tally{State: event.Idle, ObservedS: 3, LevelS: 3}
	}
	d.update.ElapsedS += 3
	return d.pulse()
}

func TestAdviceOutlastsAHopButNotItsRadio(t *testing.T) {
	for name, c := range map[string]struct {
		then  event.Radio
		keeps bool
	}{
		"hopping":                         {event.Radio{State: event.RadioUp, RevisitS: 600}, true},
		"parked":                          {event.Radio{State: event.RadioUp}, false},
		"down":                            {event.Radio{State: event.RadioDown, RevisitS: 600}, false},
		"overloaded on some hop":          {event.Radio{State: event.RadioUp, RevisitS: 600, Overloaded: true, CenterHz: 119e6, RateHz: 2.4e6}, true},
		"overloaded beside one that hops": {event.Radio{Name: "parked", State: event.RadioUp, Overloaded: true, CenterHz: 119e6, RateHz: 2.4e6}, false},
	} {
		atDesk(t, func(d *desk) {
			d.Observe(event.Radio{State: event.RadioUp, RevisitS: 600})
			if got := d.listen(0, 100); len(got.Offers) == 0 {
				t.Errorf("nothing is offered: %v", got.Reasons)
			}
			d.Observe(c.then)
			if got := d.listen(0, 0); (len(got.Offers) > 0) != c.keeps || len(got.Reasons) < 2 {
				t.Errorf("%s: got %+v", name, got)
			}
		})
	}
}

func TestUsersAreCountedOnceAndExpire(t *testing.T) {
	atDesk(t, func(d *desk) {
		best := d.listen(0, 100).Offers[0].Channel
		for range 2 {
			d.Register(advice.User{Name: "ann", FrequencyHz: best.FrequencyHz, Expires: time.Now().Add(time.Minute)})
		}
		if o := d.listen(0, 100).Offers[0]; o.Users != 1 {
			t.Errorf("with one user: %+v", o)
		}
		time.Sleep(61 * time.Second)
		if o := d.listen(0, 100).Offers[0]; o.Users != 0 {
			t.Errorf("after expiry: %+v", o)
		}
	})
}

func TestAdviceAvoidsSpursAndForgetsWhatIsWithdrawn(t *testing.T) {
	for bar, tally := range map[advice.Bar]event.Tally{advice.Used: {State: event.Busy}, advice.Spur: {State: event.Idle, Spur: true}} {
		atDesk(t, func(d *desk) {
			best := d.listen(100, 200).Offers[0].Channel
			d.update.Ledger[d.update.Plan.Nearest(best.FrequencyHz)] = tally
			if during := d.pulse(); during.Bars[bar] != 1 || slices.ContainsFunc(during.Offers, func(o advice.Candidate) bool { return o.Channel == best }) {
				t.Errorf("%v: %+v", bar, during)
			}
			if after := d.listen(100, 200); after.Bars[bar] != 0 {
				t.Errorf("after %v: %v", bar, after.Bars)
			}
		})
	}
}

// A station also sends updates by the clock, so more of them in real time than at full speed.
func TestUpdatesBetweenPulsesChangeNothing(t *testing.T) {
	told := func(pieces int) (told []string) {
		atDesk(t, func(d *desk) {
			for second := range 40 {
				for piece := 1; piece <= pieces; piece++ {
					s := 1 / float64(pieces)
					for i := range 100 {
						d.update.Ledger[i] = event.Tally{State: event.Idle, ObservedS: s, LevelS: s * (1 + float64((i*7+second/10*13)%16)/16)}
					}
					if d.update.ElapsedS, d.update.Pulse = d.update.ElapsedS+s, nil; piece < pieces {
						d.Observe(&d.update)
					}
				}
				told = append(told, fmt.Sprint(d.pulse()))
			}
			told = append(told, d.told...)
		})
		return told
	}
	if fast, paced := told(1), told(4); len(fast) <= 40 || !slices.Equal(fast, paced) {
		t.Errorf("at full speed:\n%s\nin real time:\n%s", strings.Join(fast, "\n"), strings.Join(paced, "\n"))
	}
}

func TestAdviceRecallsEarlierRunsAndSaysHowLongItHasWatched(t *testing.T) {
	for _, early := range []bool{true, false} {
		atDesk(t, func(d *desk) {
			if !early {
				d.pulse()
			}
			channels := d.update.Plan.Channels
			d.Recall([]event.Transmission{
				{Channel: channels[10], StartS: -9, DurationS: 2}, {Channel: channels[40], StartS: 3600}, {Channel: channels[10], StartS: -2000, DurationS: 2},
				{Channel: channels[20], StartS: -5000, DurationS: 4110}, {Channel: channels[30], StartS: -903, DurationS: 2},
			})
			for n := 1; n <= 301; n++ {
				got := d.listen(0, 100)
				want, checked := map[int]struct {
					used  int
					quiet string
				}{2: {3, "the last 3 s, which is as long as"}, 101: {2, "the last 5 minutes, which"}, 301: {0, "the last 15 minutes, and"}}[n]
				if checked && (got.Bars[advice.Used] != want.used || !strings.Contains(got.Reasons[0], want.quiet)) {
					t.Errorf("after %d s, %d are used, and %s", 3*n, got.Bars[advice.Used], got.Reasons[0])
				}
			}
		})
	}
}
