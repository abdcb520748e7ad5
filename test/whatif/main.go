// Whatif prints a made-up trace for `sluice simulate`: three teams that submit steadily, and one that sweeps each morning.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
)

const minutesPerDay = 24 * 60

func main() {
	days := flag.Int("days", 3, "how long the trace is")
	flag.Parse()
	random := rand.New(rand.NewPCG(1, 0))
	fmt.Println("submitted,tenant,gpus,duration")
	for minute := range *days * minutesPerDay {
		sweeping := minute%minutesPerDay >= 9*60 && minute%minutesPerDay < 10*60
		if sweeping {
			fmt.Printf("%dm,sweeps,4,%dm\n", minute, 45+random.IntN(90))
		}
		if random.IntN(20) == 0 {
			team := []string{"language", "speech", "vision"}[random.IntN(3)]
			fmt.Printf("%dm,%s,%d,%dm\n", minute, team, 1<<random.IntN(4), 10+random.IntN(200))
		}
	}
}
