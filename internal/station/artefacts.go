package station

import (
	"maps"
	"slices"

	"sensed/detect/event"
)

// forwardArtefacts notes the artefacts that go on, and returns those that began or ended.
func (in *input) forwardArtefacts(u *event.Update) (changed []event.Artefact) {
	changed = in.renumber(u.Artefacts)
	in.artefacts = append(in.artefacts[:0], in.renumber(u.Ongoing)...)
	for _, a := range changed {
		if !a.Ongoing && !slices.ContainsFunc(in.artefacts, func(other event.Artefact) bool { return other.ID == a.ID }) {
			maps.DeleteFunc(in.artefactIDs, func(_, id uint64) bool { return id == a.ID })
		}
	}
	return changed
}

// renumber drops the artefacts that lie in another pipeline's channels, and gives the rest the station's IDs.
func (in *input) renumber(list []event.Artefact) []event.Artefact {
	list = slices.DeleteFunc(list, func(a event.Artefact) bool { return a.FrequencyHz != 0 && !in.pipeline.owns(a.FrequencyHz) })
	for i, a := range list {
		if in.artefactIDs[a.ID] == 0 {
			in.lastArtefactID++
			in.artefactIDs[a.ID] = in.lastArtefactID
		}
		list[i].ID, list[i].Run = in.artefactIDs[a.ID], in.run
	}
	return list
}
