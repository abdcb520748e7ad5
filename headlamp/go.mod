// There is no Go here. This file keeps the go command out of node_modules.
module sluice.dev/sluice/headlamp
