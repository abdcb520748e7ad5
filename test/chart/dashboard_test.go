package chart

import (
	"encoding/json"
	"image"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

type dashboard struct {
	Panels []struct {
		ID                       int
		Type, Title, Description string
		GridPos                  struct{ X, Y, W, H int }
		Targets                  []struct {
			Expr, LegendFormat string
			Datasource         struct{ UID string }
		}
	}
	Templating struct {
		List []struct{ Name, Type, Query string }
	}
}

func renderDashboard(t *testing.T) (board dashboard) {
	configMap := as[corev1.ConfigMap](t, render(t, "dashboard: {enabled: true}")["ConfigMap/sluice-dashboard"])
	must(t, json.Unmarshal([]byte(configMap.Data["sluice.json"]), &board))
	if len(board.Panels) == 0 {
		t.Fatal("the dashboard is empty")
	}
	return board
}

func TestPanelsFillTheGridAndDoNotOverlap(t *testing.T) {
	t.Parallel()
	const columns = 24
	placed, area, rows := map[int]image.Rectangle{}, 0, 0
	for _, panel := range renderDashboard(t).Panels {
		at := panel.GridPos
		box := image.Rect(at.X, at.Y, at.X+at.W, at.Y+at.H)
		if box.Empty() || at.X < 0 || box.Max.X > columns {
			t.Errorf("%q is off the grid, at %v", panel.Title, box)
		}
		for id, other := range placed {
			if id == panel.ID || box.Overlaps(other) {
				t.Errorf("%q shares its place or its id with panel %d", panel.Title, id)
			}
		}
		placed[panel.ID], area, rows = box, area+at.W*at.H, max(rows, box.Max.Y)
		if panel.Type != "row" && (panel.Description == "" || len(panel.Targets) == 0) {
			t.Errorf("%q needs a description and a query", panel.Title)
		}
		for _, target := range panel.Targets {
			if target.Datasource.UID != "${datasource}" {
				t.Errorf("%q ignores the datasource variable", panel.Title)
			}
		}
	}
	if area != columns*rows {
		t.Errorf("the panels cover %d of %d cells", area, columns*rows)
	}
}
