package main

import (
	"strconv"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/bargauge"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/statetimeline"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

var source = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

// selectors spell out the two filters that queries abbreviate.
var selectors = strings.NewReplacer(
	"{S}", `{job="$job", instance="$instance"}`,
	"{S,", `{job="$job", instance="$instance",`,
	"{C}", `{job="$job", instance="$instance", channel="$channel"}`,
	"{C,", `{job="$job", instance="$instance", channel="$channel",`,
)

func newDashboard(title, description string) *dashboard.DashboardBuilder {
	return newDashboardOf("Station", "sensed_simulated", title, description)
}

// newDashboardOf offers the instances that have a metric, under the name of their kind.
func newDashboardOf(kind, metric, title, description string) *dashboard.DashboardBuilder {
	return dashboard.NewDashboardBuilder("sensed: "+title).Description(description).Tags([]string{"sensed"}).
		Time("now-3h", "now").Refresh("30s").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("sensed").Type(dashboard.DashboardLinkTypeDashboards).
			Tags([]string{"sensed"}).IncludeVars(true).KeepTime(true)).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")).
		WithVariable(variable("job", "Job", metric)).
		WithVariable(variable("instance", kind, metric+`{job="$job"}`))
}

// variable offers the values that the label called name has in some series.
func variable(name, title, series string) *dashboard.QueryVariableBuilder {
	return dashboard.NewQueryVariableBuilder(name).Label(title).Datasource(source).
		Query(dashboard.StringOrMap{String: new("label_values(" + selectors.Replace(series) + ", " + name + ")")}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc)
}

func query(expr, legend string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().Datasource(source).RefId("A").Expr(selectors.Replace(expr)).LegendFormat(legend)
}

// labelled adds the list's label to a value for each channel. The latest label
// holds for the whole range, so that a reload splits no line.
func labelled(expr string) string {
	return "max by (channel) (" + expr + ") * on (channel) group_left (label) " +
		"(topk by (channel) (1, max_over_time(timestamp(sensed_channel_info{S})[$__range:$__interval] @ end())) ^ 0)"
}

func latest() *common.ReduceDataOptionsBuilder {
	return common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})
}

func plain() *dashboard.FieldColorBuilder {
	return dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdFixed).FixedColor("blue")
}

func figure(title, unit, expr string) *stat.PanelBuilder {
	return stat.NewPanelBuilder().Title(title).Datasource(source).Span(4).Height(4).Unit(unit).
		ReduceOptions(latest()).ColorScheme(plain()).GraphMode(common.BigValueGraphModeNone).NoValue("Unknown").
		WithTarget(query(expr, title).Instant())
}

func signals() *stat.PanelBuilder {
	return figure("Signals", "none", "max(sensed_simulated{S})").Mappings(words(word{"Off air", "blue"}, word{"Simulated", "orange"}))
}

func legendBelow(shown bool) *common.VizLegendOptionsBuilder {
	return common.NewVizLegendOptionsBuilder().ShowLegend(shown).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)
}

func graph(title, unit, expr, legend string) *timeseries.PanelBuilder {
	return timeseries.NewPanelBuilder().Title(title).Datasource(source).Span(12).Height(8).Unit(unit).FillOpacity(10).
		Legend(legendBelow(true)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending)).
		WithTarget(query(expr, legend).Range())
}

func timeline(title, expr, legend string) *statetimeline.PanelBuilder {
	return statetimeline.NewPanelBuilder().Title(title).Datasource(source).Span(24).Height(5).ColorScheme(plain()).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeSingle).Sort(common.SortOrderNone)).
		Legend(legendBelow(false)).
		WithTarget(query(expr, legend).Range())
}

// ranking lists the highest channels, each linked to its dashboard.
func ranking(title, unit, expr string) *bargauge.PanelBuilder {
	const url = "/d/sensed-channel?var-channel=${__field.labels.channel}&${datasource:queryparam}&${job:queryparam}&${instance:queryparam}&${__url_time_range}"
	return bargauge.NewPanelBuilder().Title(title).Datasource(source).Span(12).Height(10).Unit(unit).Min(0).
		ReduceOptions(latest()).ColorScheme(plain()).Orientation(common.VizOrientationHorizontal).DisplayMode(common.BarGaugeDisplayModeBasic).
		WithOverride(dashboard.MatcherConfig{Id: "byType", Options: "number"},
			[]dashboard.DynamicConfigValue{{Id: "links", Value: []map[string]string{{"title": "Open the channel", "url": url}}}}).
		WithTarget(query("sort_desc(topk(15, "+labelled(expr)+"))", "{{channel}} {{label}}").Instant())
}

type word struct{ text, color string }

// words names the values from 0 up, so that no state is told by colour alone.
func words(list ...word) []dashboard.ValueMapping {
	options := map[string]dashboard.ValueMappingResult{}
	for i, w := range list {
		options[strconv.Itoa(i)] = dashboard.ValueMappingResult{Text: &w.text, Color: &w.color}
	}
	return []dashboard.ValueMapping{{ValueMap: &dashboard.ValueMap{Type: dashboard.MappingTypeValueToText, Options: options}}}
}
