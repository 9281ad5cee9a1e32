-- +goose Up

ALTER TABLE transmissions ADD COLUMN sender TEXT;
ALTER TABLE on_air ADD COLUMN sender TEXT;

-- A filter can then be tried on a channel's calls without reading their rows.
DROP INDEX transmissions_by_channel;
CREATE INDEX transmissions_by_channel ON transmissions (frequency_hz, place, kind, blocked, cn0_dbhz);

-- A zone is 2^24 ms, under five hours. Its rows say which calls it may hold, so that a filter skips the rest. They change
-- seldom, and so cost far fewer writes than an index for each filter would. The frequency 0 stands for all channels.
CREATE TABLE zones (
    zone         INTEGER NOT NULL,
    frequency_hz INTEGER NOT NULL,
    kind         TEXT NOT NULL,
    blocked      INTEGER NOT NULL,
    most_dbhz    REAL NOT NULL,
    PRIMARY KEY (zone, frequency_hz, kind, blocked)
) WITHOUT ROWID;
INSERT OR IGNORE INTO zones SELECT place >> 35, frequency_hz, kind, blocked, max(cn0_dbhz) FROM transmissions GROUP BY 2, 1, 3, 4;
INSERT OR IGNORE INTO zones SELECT zone, 0, kind, blocked, max(most_dbhz) FROM zones GROUP BY 1, 3, 4;
CREATE INDEX whole_zones ON zones (zone, kind, blocked, most_dbhz) WHERE frequency_hz = 0;
-- +goose StatementBegin
CREATE TRIGGER note_zone AFTER INSERT ON transmissions BEGIN
    INSERT INTO zones VALUES (new.place >> 35, new.frequency_hz, new.kind, new.blocked, new.cn0_dbhz), (new.place >> 35, 0, new.kind, new.blocked, new.cn0_dbhz)
    ON CONFLICT DO UPDATE SET most_dbhz = excluded.most_dbhz WHERE excluded.most_dbhz > most_dbhz;
END;
-- +goose StatementEnd

-- An interference event sums up artefacts, and is stored among them. Its kind is "event " and its class.
-- end_ms is 2^50 while one goes on. low_hz and high_hz are the first and the last channel that it lay in, or 0.
CREATE TABLE artefacts (
    id          INTEGER PRIMARY KEY,
    source      INTEGER NOT NULL,
    uid         TEXT NOT NULL UNIQUE,
    kind        TEXT NOT NULL,
    place       INTEGER NOT NULL,
    end_ms      INTEGER NOT NULL,
    low_hz      INTEGER NOT NULL,
    high_hz     INTEGER NOT NULL,
    channels_hz TEXT NOT NULL,
    json        TEXT NOT NULL,
    written_ms  INTEGER NOT NULL,
    checksum    INTEGER NOT NULL
);
CREATE INDEX artefacts_by_kind ON artefacts (kind, place);
CREATE INDEX artefacts_by_channel ON artefacts (low_hz, kind, place) WHERE low_hz = high_hz;
CREATE INDEX wide_artefacts ON artefacts (kind, place, low_hz, high_hz) WHERE low_hz < high_hz;
CREATE INDEX long_artefacts ON artefacts (end_ms, kind, place) WHERE end_ms - (place >> 11) > 3600000;

-- These give alerts the same indexes. records.go repeats their expressions.
CREATE INDEX alerts_by_kind ON alerts (iif(json_valid(json), json ->> 'kind', ''), (start_ms << 11 | number % 2048));
CREATE INDEX alerts_by_channel ON alerts (
    iif(json_valid(json), coalesce(json ->> 'frequency_hz', 0), 0), iif(json_valid(json), json ->> 'kind', ''), (start_ms << 11 | number % 2048));
CREATE INDEX long_alerts ON alerts (
    iif(json_valid(json), iif(json ->> 'active', 1 << 50, coalesce(round(unixepoch(json ->> 'end', 'subsec') * 1000), start_ms)), start_ms),
    iif(json_valid(json), json ->> 'kind', ''), (start_ms << 11 | number % 2048));

-- A row holds a minute of every transmitter's figures.
CREATE TABLE health (
    id         INTEGER PRIMARY KEY,
    source     INTEGER NOT NULL,
    start_ms   INTEGER NOT NULL,
    data       BLOB NOT NULL,
    written_ms INTEGER NOT NULL,
    checksum   INTEGER NOT NULL
);
CREATE INDEX health_by_time ON health (start_ms);
