# Jobs that save checkpoints run up to the maintenance, are paused for it, and then go on.
# They say so with the label example.com/checkpoints on their pods. Any other job starts only if it will end in time.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: maintenance}
spec:
  gates:
  - name: pausable
    when: workload.podSets.all(s, 'example.com/checkpoints' in s.labels)
    schedule:
      timeZone: Europe/Berlin
      # It begins early, to leave time for the last checkpoints.
      closed:
      - {from: "2027-01-09T07:45", to: "2027-01-09T14:00", reason: maintenance}
    pause: {jobs: "true", after: 0s}
  - name: others
    when: "!workload.podSets.all(s, 'example.com/checkpoints' in s.labels)"
    schedule:
      timeZone: Europe/Berlin
      closed:
      - {from: "2027-01-09T08:00", to: "2027-01-09T14:00", reason: maintenance}
      mustFinish: {}
