-- +goose Up

-- Both are null where they were not measured.
ALTER TABLE transmissions ADD COLUMN bandwidth_hz REAL;
ALTER TABLE transmissions ADD COLUMN depth REAL;
ALTER TABLE on_air ADD COLUMN bandwidth_hz REAL;
ALTER TABLE on_air ADD COLUMN depth REAL;
