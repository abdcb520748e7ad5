package judge_test

import (
	"strings"
	"testing"

	"sluice.dev/sluice/internal/workload"
)

func TestAGrantedJobTakesTheLargerOfItsRecordAndWhatThePolicySaysToday(t *testing.T) {
	granting := newFixture(t, gates(team))
	grantFor := func(pods int32) *workload.Grant {
		return &workload.Grant{Claims: granting.Judge(granting.job(t, pods)).Claims()}
	}
	for name, c := range map[string]struct {
		gate      string
		grant     *workload.Grant
		reclaimed int32
		gpus      float64
	}{
		"it has no record":              {team, nil, 0, 3},
		"the record is smaller":         {team, grantFor(2), 0, 3},
		"the record is larger":          {team, grantFor(4), 0, 4},
		"the gate no longer applies":    {strings.Replace(team, "team,", "team, when: 'false',", 1), grantFor(3), 0, 3},
		"the gate has been misspelt":    {strings.Replace(team, "gpu", "gpus", 1), grantFor(3), 0, 3},
		"two of its pods have finished": {team, grantFor(3), 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, gates(c.gate))
			job := f.job(t, 3)
			job.View.PodSets[0].Reclaimed = c.reclaimed
			thousandths := 0.0
			for _, claim := range f.Taken(job.Policies, job.View, c.grant) {
				thousandths += claim.Amount
			}
			if thousandths != c.gpus*1000 {
				t.Errorf("want %v GPUs, have %v", c.gpus, thousandths/1000)
			}
		})
	}
}
