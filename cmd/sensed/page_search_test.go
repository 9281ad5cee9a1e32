package main

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestPageSearchAndAddressesAgree(t *testing.T) {
	s := openStage(t, map[string]string{"118.100": "Zürich Tower North", "120.225": "Zürich Tower", "127.000": "<i>Genève"})
	for text, want := range map[string]string{"127.355": "127.350", "132.8333": "132.835", "zurich tower": "120.225", "geneve": "127.000"} {
		s.do(slash, chromedp.KeyEvent(text+kb.Enter))
		s.sees("dialog h2 .large", want)
		s.closeChannel()
		s.visit("channel=" + text)
		s.sees("dialog h2 .large", want)
		s.closeChannel()
	}
	s.do(slash, chromedp.KeyEvent("Zurich Tower"))
	s.lists("#found li", "120.225 118.100")
	s.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowDown + kb.Enter))
	s.sees("dialog h2", "Tower North")
	s.closeChannel()

	s.do(slash, chromedp.KeyEvent("tower"+kb.Enter))
	s.await(`document.activeElement.matches("#found li:first-child a") && !document.querySelector("dialog").open`)
	s.visit("channel=tower")
	s.lists("dialog .matches li", "118.100 120.225")
	s.do(chromedp.Click(chromedp.CSS("dialog .matches a")))
	s.sees("dialog h2 .large", "118.100")
	s.visit("channel=nowhere")
	s.sees("dialog", "no such channel")
	s.closeChannel()
	s.do(slash, chromedp.KeyEvent("nowhere"+kb.Enter))
	s.sees("#found", "No such channel")
}
