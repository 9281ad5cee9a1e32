-- +goose Up

-- Times named _ms are Unix milliseconds. Those named written_ms are on the
-- odometer, which counts the time for which sensed has run, and never steps.
CREATE TABLE odometer (ms INTEGER NOT NULL);
INSERT INTO odometer VALUES (0);

-- A source is a run of the daemon or an analysis. A recording's is hidden until it is whole.
CREATE TABLE sources (
    id          INTEGER PRIMARY KEY,
    fingerprint TEXT,
    hidden      INTEGER NOT NULL
);

CREATE TABLE settings (
    id         INTEGER PRIMARY KEY,
    source     INTEGER NOT NULL,
    start_ms   INTEGER NOT NULL,
    json       TEXT NOT NULL,
    written_ms INTEGER NOT NULL
);

CREATE TABLE channels (
    frequency_hz INTEGER PRIMARY KEY,
    name         TEXT NOT NULL,
    label        TEXT NOT NULL
);

-- A minute holds every channel's observed and busy time. See minute.go.
CREATE TABLE minutes (
    id         INTEGER PRIMARY KEY,
    start_ms   INTEGER NOT NULL,
    source     INTEGER NOT NULL,
    part       INTEGER NOT NULL,
    data       BLOB NOT NULL,
    written_ms INTEGER NOT NULL
);
CREATE UNIQUE INDEX minutes_by_time ON minutes (start_ms, source, part);

-- place orders transmissions: it is start_ms times 2048, plus a tie-breaker.
CREATE TABLE transmissions (
    id           INTEGER PRIMARY KEY,
    place        INTEGER NOT NULL,
    source       INTEGER NOT NULL,
    number       INTEGER NOT NULL,
    channel      TEXT NOT NULL,
    label        TEXT NOT NULL,
    frequency_hz INTEGER NOT NULL,
    start_ms     INTEGER NOT NULL,
    start_s      REAL NOT NULL,
    duration_s   REAL NOT NULL,
    cn0_dbhz     REAL NOT NULL,
    power_dbfs   REAL NOT NULL,
    offset_hz    REAL NOT NULL,
    kind         TEXT NOT NULL,
    confidence   REAL NOT NULL,
    blocked      INTEGER NOT NULL,
    verified     INTEGER NOT NULL,
    clear        INTEGER NOT NULL,
    partial      INTEGER NOT NULL,
    cut          INTEGER NOT NULL,
    evidence     BLOB NOT NULL,
    written_ms   INTEGER NOT NULL
);
CREATE UNIQUE INDEX transmissions_by_time ON transmissions (place, source);
CREATE INDEX transmissions_by_channel ON transmissions (frequency_hz, place);

-- The daemon's calls on air, as they would stand if it stopped now.
CREATE TABLE on_air AS SELECT * FROM transmissions;

CREATE TABLE alerts (
    id         INTEGER PRIMARY KEY,
    source     INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    start_ms   INTEGER NOT NULL,
    json       TEXT NOT NULL,
    written_ms INTEGER NOT NULL,
    UNIQUE (source, number)
);
