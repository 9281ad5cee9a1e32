-- +goose Up

-- uid is null where a call was never announced with one. Its place and source then identify it.
-- heard_cn0_dbhz has a line for each of heard_by. steady_ms is the start on a hub's own time scale, which never steps.
ALTER TABLE transmissions ADD COLUMN uid TEXT;
ALTER TABLE transmissions ADD COLUMN heard_cn0_dbhz TEXT NOT NULL DEFAULT '';
ALTER TABLE transmissions ADD COLUMN steady_ms INTEGER;
ALTER TABLE on_air ADD COLUMN uid TEXT;
ALTER TABLE on_air ADD COLUMN heard_cn0_dbhz TEXT NOT NULL DEFAULT '';
ALTER TABLE on_air ADD COLUMN steady_ms INTEGER;
UPDATE transmissions SET steady_ms = start_ms WHERE heard_by != '';

CREATE INDEX transmissions_by_uid ON transmissions (uid) WHERE uid IS NOT NULL;
CREATE INDEX fused_transmissions ON transmissions (frequency_hz, steady_ms) WHERE steady_ms IS NOT NULL;

-- SQLite notices no flipped bit within a row, so each has a checksum. It is null in older rows. See schema.go.
ALTER TABLE odometer ADD COLUMN checksum INTEGER;
ALTER TABLE sources ADD COLUMN checksum INTEGER;
ALTER TABLE settings ADD COLUMN checksum INTEGER;
ALTER TABLE channels ADD COLUMN checksum INTEGER;
ALTER TABLE minutes ADD COLUMN checksum INTEGER;
ALTER TABLE transmissions ADD COLUMN checksum INTEGER;
ALTER TABLE on_air ADD COLUMN checksum INTEGER;
ALTER TABLE alerts ADD COLUMN checksum INTEGER;
ALTER TABLE mark ADD COLUMN checksum INTEGER;

-- Each salvage leaves a row, which ages with the history that it concerns.
CREATE TABLE damage (
    id           INTEGER PRIMARY KEY,
    found_ms     INTEGER NOT NULL,
    lost_calls   INTEGER NOT NULL,
    lost_minutes INTEGER NOT NULL,
    kept_as      TEXT NOT NULL,
    written_ms   INTEGER NOT NULL,
    checksum     INTEGER NOT NULL
);

-- A run without a channel list used to erase the labels, which the calls have kept.
UPDATE channels SET (name, label) = (latest.channel, latest.label)
FROM (SELECT frequency_hz, channel, label, max(place) FROM transmissions NOT INDEXED WHERE label != '' GROUP BY frequency_hz) AS latest
WHERE channels.frequency_hz = latest.frequency_hz AND channels.label = '';
