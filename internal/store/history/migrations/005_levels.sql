-- +goose Up

-- Each is null where it was not known.
ALTER TABLE transmissions ADD COLUMN gain_db REAL;
ALTER TABLE transmissions ADD COLUMN power_dbm REAL;
ALTER TABLE transmissions ADD COLUMN field_dbuv_m REAL;
ALTER TABLE on_air ADD COLUMN gain_db REAL;
ALTER TABLE on_air ADD COLUMN power_dbm REAL;
ALTER TABLE on_air ADD COLUMN field_dbuv_m REAL;

-- A report's levels cost nothing at a station that is not calibrated.
CREATE INDEX calibrated_transmissions ON transmissions (place) WHERE power_dbm IS NOT NULL;
