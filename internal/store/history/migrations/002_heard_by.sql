-- +goose Up

-- The stations that heard it, a line each.
ALTER TABLE transmissions ADD COLUMN heard_by TEXT NOT NULL DEFAULT '';
ALTER TABLE on_air ADD COLUMN heard_by TEXT NOT NULL DEFAULT '';
