package experiment

import "testing"

func TestAdviceCollidesLessThanBothBaselines(t *testing.T) {
	t.Parallel()
	var collisions [chooserCount]float64
	for day := range uint64(6) {
		for k, user := range adviceDay(adviceTraffics[0], 7, day) {
			if collisions[k] += user.collisions; user.servedS < 0.999*adviceDayS {
				t.Errorf("%s had a channel for only %v s", chooserNames[k], user.servedS)
			}
		}
	}
	if collisions[byAdvice] >= min(collisions[byLongestIdle], collisions[byChance]) {
		t.Errorf("%v collide %v times", chooserNames, collisions)
	}
}

func TestActiveSensingBeatsSingletonProbing(t *testing.T) {
	t.Parallel()
	table := run(t, activeSensing, quick(0.1)).Tables[0]
	for i := 0; i < len(table.Rows); i += 2 {
		if singleton, active := table.Rows[i], table.Rows[i+1]; table.number(active, "low") <= table.number(singleton, "high") {
			t.Errorf("%v against %v", active, singleton)
		}
	}
}
