// Plays what is picked in the history: the selected call, or else the chosen channel.
import { channelSound } from "../panels/listen.js";
import { currentView } from "../route.js";

/** Returns the controls for each of the two. @param {import("./past.js").Past} past */
export function historySound(past) {
  const { station } = past, ofCall = channelSound(station, "call-sound"), ofChannel = channelSound(station, "heard-sound");

  function aim() {
    const { call = "", channel = "" } = currentView() === "history" && past.period ? past.route : {}, item = past.selection.value?.item;
    ofCall.aim(item?.type === "call" && item.record.uid === call ? station.byName.get(item.record.channel) : undefined, call);
    ofChannel.aim(call ? undefined : station.byName.get(channel), "");
  }

  past.watch(aim);
  // The history's panels are not drawn once another view is shown, but its sound must stop then.
  addEventListener("hashchange", aim);
  station.watch(["link", "status", "channels"], aim);
  return { ofCall: ofCall.element, ofChannel: ofChannel.element };
}
