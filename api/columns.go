package api

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/danielgtaylor/huma/v2"
)

// ColumnChoice asks for some fields of the channels, as columns. Like values then lie together, and compress far better than rows.
type ColumnChoice struct {
	Columns []string `query:"columns" doc:"Give only these fields of the channels, in columns, and leave channels empty"`
}

// ChannelColumns answers a ColumnChoice.
type ChannelColumns struct {
	Columns map[string]any `json:"columns,omitempty" doc:"For each field that was asked for, a list with a value for each channel"`
}

// columns are chosen fields of Row, by their names in JSON.
type columns[Row any] map[string]reflect.StructField

// chooseColumns returns the fields that were asked for, or an HTTP error.
func chooseColumns[Row any](choice ColumnChoice) (columns[Row], error) {
	all, chosen := columns[Row]{}, columns[Row]{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Row]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			all[name] = field
		}
	}
	for _, name := range choice.Columns {
		field, found := all[name]
		if !found {
			return nil, huma.Error422UnprocessableEntity(fmt.Sprintf("there is no column %.40q: give some of %s", name, strings.Join(slices.Sorted(maps.Keys(all)), ",")))
		}
		chosen[name] = field
	}
	return chosen, nil
}

// arrange returns the rows as they are if no column was chosen, and otherwise the columns in their place.
func (chosen columns[Row]) arrange(rows []Row) ([]Row, ChannelColumns) {
	if len(chosen) == 0 {
		return rows, ChannelColumns{}
	}
	table, from := map[string]any{}, reflect.ValueOf(rows)
	for name, field := range chosen {
		column := reflect.MakeSlice(reflect.SliceOf(field.Type), len(rows), len(rows))
		for i := range rows {
			column.Index(i).Set(from.Index(i).FieldByIndex(field.Index))
		}
		table[name] = column.Interface()
	}
	return []Row{}, ChannelColumns{table}
}

// planDigest spares a client from asking again for the names and frequencies, which are most of a compressed reply.
func planDigest(channels []Channel) string {
	digest := xxhash.New()
	for _, c := range channels {
		fmt.Fprintln(digest, c.Channel, c.FrequencyHz)
	}
	return strconv.FormatUint(digest.Sum64(), 16)
}
