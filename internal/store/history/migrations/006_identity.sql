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
