-- +goose Up

-- A hub may hear simulated stations beside real ones.
ALTER TABLE transmissions ADD COLUMN simulated INTEGER NOT NULL DEFAULT 0;
ALTER TABLE on_air ADD COLUMN simulated INTEGER NOT NULL DEFAULT 0;

-- How far a hub had read when the rest was written.
CREATE TABLE mark (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL);
