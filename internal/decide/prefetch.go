package decide

// prefetchBatch is about as many reads as a processor keeps in flight.
const prefetchBatch = 16

// prefetch reads a word from each part of some Workloads that judging them will need. A large backlog does not fit in
// the processor's cache, and here the waits for memory overlap. The sum is only to keep the compiler from dropping them.
func prefetch(batch []*tracked) (sum int) {
	for _, t := range batch {
		sum += len(t.object.UID) + int(t.object.Stage) + len(t.said.keys) + len(t.requests)
		if len(t.ours) > 0 && len(t.said.messages) > 0 && len(t.requests) > 0 && t.view != nil {
			sum += len(t.ours[0].state.Message) + len(t.ours[0].state.State) + len(t.said.messages[0]) + len(t.requests[0].resource) + len(t.view.Groups)
		}
	}
	return sum
}
