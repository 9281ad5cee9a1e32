// The parts of the API's replies that the page reads. docs/api.md says what they mean.

/**
 * @typedef {{low_hz: number, high_hz: number}} Span
 *
 * @typedef {{
 *   channel: string, frequency_hz: number, label?: string, state: "busy" | "idle" | "unknown",
 *   reason?: string, sensitivity_dbhz: number | null,
 *   observed_s: number, coverage: number, transmissions: number,
 *   occupancy: number | null, occupancy_low: number | null, occupancy_high: number | null,
 * }} Channel
 * @typedef {{channel: string, label?: string, exact: boolean}} Match
 *
 * @typedef {{
 *   uid: string, channel: string, frequency_hz: number, label?: string, kind: string,
 *   start?: string, start_s: number, duration_s: number, cn0_dbhz: number, offset_hz: number,
 *   bandwidth_hz: number | null, depth: number | null, gain_db: number | null, power_dbm: number | null, field_dbuv_m: number | null,
 *   provisional?: boolean, withdrawn?: boolean,
 *   confidence: number, evidence?: Record<string, number | null>,
 *   blocked: boolean, verified: boolean, clear: boolean, partial: boolean, cut: boolean,
 *   hearers?: {station: string, cn0_dbhz: number | null}[],
 * }} Transmission
 *
 * @typedef {{
 *   name: string, state: "starting" | "up" | "down" | "ended", reason?: string,
 *   center_hz: number, rate_hz: number, hopping?: {spans: Span[], hops: number}, revisit_s?: number,
 *   gain_db?: number, auto_gain: boolean, noise_dbfs?: number, noise_dbm: number | null,
 *   clipped: number, overloaded: boolean, nonlinear: boolean,
 *   calibration: {ppm: number, uncertainty_ppm: number, verified: boolean},
 *   samples: number, dropped_samples: number, gaps: number, reopens: number,
 * }} Radio
 *
 * @typedef {{simulated: boolean, uptime_s: number, radios: Radio[], coverage: Span[], settings: {detector: string}}} Status
 *
 * @typedef {{
 *   id: number, kind: string, severity: "info" | "warning" | "critical", channel?: string, radio?: string,
 *   message: string, start: string, start_s: number, end?: string, active: boolean,
 * }} Alert
 *
 * @typedef {{
 *   id: number, reason: string, channel?: string, start?: string, start_s: number, duration_s: number,
 *   cn0_dbhz?: number, count: number, surveyed: boolean, ongoing: boolean,
 * }} Artefact
 *
 * @typedef {{
 *   name: string, position?: {lat_deg: number, lon_deg: number}, online: boolean, health: string, reason?: string,
 *   clock_offset_s: number, group: number, redundant: boolean, cluster?: string, last_seen: string, calls: number,
 * }} Member
 * @typedef {{head: string, members: string[], common_channels: string[]}} Cluster
 * @typedef {{rule: string, stations: Member[], clusters: Cluster[], refused: Record<string, number>, delay_s: number}} Fleet
 *
 * @typedef {{channel: string | null, backups: {channel: string}[], reasons: string[]}} Advice
 * @typedef {{from: string, to: string | null, busy: string}} Handoff
 * @typedef {{id: string, start: string, duration_s: number, reason: string, audio_url: string, sigmf_url: string}} Clip
 *
 * @typedef {{
 *   interval_s: number, intervals: {start: string}[], channels: {channel: string, occupancy: number}[],
 *   series: {channel: string, label?: string, occupancy: (number | null)[]}[],
 * }} Occupancy
 *
 * @typedef {{seq: number} & (
 *   | {type: "snapshot", channels: Channel[], on_air: Transmission[], advice?: Advice, alerts?: Alert[]} & Status
 *   | {type: "start" | "end" | "revision"} & Transmission
 *   | {type: "coverage", coverage: Span[]}
 *   | {type: "radio"} & Radio
 *   | {type: "advice"} & Advice
 *   | {type: "handoff"} & Handoff
 *   | {type: "alert"} & Alert
 *   | {type: "artefact"} & Artefact
 * )} Message
 *
 * @typedef {{type: "subscribed"} | {type: "error", error: string}
 *   | {type: "spectrum", radio: string, method: string, duration_s: number, step_hz: number, psd_dbfs_hz: (number | null)[]} & Span
 * } SpectrumMessage
 */

export {};
