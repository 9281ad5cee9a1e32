package classify

// applyVeto lets a user's model lower the chance of a call outside the airband. It never raises it, or changes the kind.
func (t *Trained) applyVeto(v Verdict, c *Case) Verdict {
	// A call that is proved stays one, so any real doubt must make it wait.
	const sureChance = 0.9
	if v.Call == 0 || !t.Veto.Covers(c.FrequencyHz) {
		return v
	}
	c.Inputs(&t.inputs)
	t.Veto.Network.Probabilities(t.chances[:], t.inputs[:])
	if own := t.chances.Verdict(c); own.Call < min(v.Call, sureChance) {
		v.Call, v.Proved, v.Reason = own.Call, false, own.Reason
	}
	return v
}
