package dashboard

import (
	"strconv"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	grafana "github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/statetimeline"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

var datasource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

type query struct{ expr, legend string }

// A state is how a number is shown. The first stands for 0, the next for 1, and so on.
type state struct{ text, color string }

func variable(name, label, values string) *grafana.QueryVariableBuilder {
	all := grafana.VariableOption{Text: grafana.StringOrArrayOfString{String: new("All")}, Value: grafana.StringOrArrayOfString{String: new("$__all")}}
	return grafana.NewQueryVariableBuilder(name).Label(label).Datasource(datasource).Query(grafana.StringOrMap{String: &values}).
		Refresh(grafana.VariableRefreshOnTimeRangeChanged).Sort(grafana.VariableSortAlphabeticalAsc).Multi(true).IncludeAll(true).Current(all)
}

func targets(mode func(*prometheus.DataqueryBuilder) *prometheus.DataqueryBuilder, queries ...query) []cog.Builder[variants.Dataquery] {
	var built []cog.Builder[variants.Dataquery]
	for i, q := range queries {
		built = append(built, mode(prometheus.NewDataqueryBuilder().RefId(string(rune('A'+i))).Datasource(datasource).Expr(q.expr).LegendFormat(q.legend)))
	}
	return built
}

func graph(title, description string, queries ...query) *timeseries.PanelBuilder {
	return timeseries.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).Span(12).Height(8).
		Targets(targets((*prometheus.DataqueryBuilder).Range, queries...)).Unit("short").
		ColorScheme(grafana.NewFieldColorBuilder().Mode(grafana.FieldColorModeIdPaletteClassic)).
		LineWidth(2).LineInterpolation(common.LineInterpolationStepAfter).ShowPoints(common.VisibilityModeNever).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
}

func timeline(title, description string, q query, shown ...state) *statetimeline.PanelBuilder {
	// Colouring by thresholds, which is the default, would merge the states into the thresholds' ranges.
	return statetimeline.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).Span(12).Height(8).
		Targets(targets((*prometheus.DataqueryBuilder).Range, q)).Mappings(states(shown...)).MergeValues(true).ShowValue(common.VisibilityModeAuto).
		ColorScheme(grafana.NewFieldColorBuilder().Mode(grafana.FieldColorModeIdFixed).FixedColor("text")).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(false)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeSingle).Sort(common.SortOrderNone))
}

// number is green at zero, and otherwise has the given colour.
func number(title, description, color, expr string) *stat.PanelBuilder {
	steps := []grafana.Threshold{{Color: "green"}, {Value: new(1.0), Color: color}}
	return figures(title, description, query{expr: expr}).Height(4).TextMode(common.BigValueTextModeValue).ColorMode(common.BigValueColorModeValue).
		Thresholds(grafana.NewThresholdsConfigBuilder().Mode(grafana.ThresholdsModeAbsolute).Steps(steps))
}

func totals(title, description string, queries ...query) *stat.PanelBuilder {
	return figures(title, description, queries...).Span(6).Height(6).NoValue("None").
		TextMode(common.BigValueTextModeValueAndName).ColorMode(common.BigValueColorModeNone)
}

func figures(title, description string, queries ...query) *stat.PanelBuilder {
	return stat.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).
		Targets(targets((*prometheus.DataqueryBuilder).Instant, queries...)).Decimals(0).
		GraphMode(common.BigValueGraphModeNone).Orientation(common.VizOrientationAuto).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"}))
}

func states(shown ...state) []grafana.ValueMapping {
	mapping := grafana.NewValueMap()
	for i, s := range shown {
		mapping.Options[strconv.Itoa(i)] = grafana.ValueMappingResult{Text: &s.text, Color: &s.color, Index: new(int32(i))}
	}
	return []grafana.ValueMapping{{ValueMap: mapping}}
}
