module example.com/sluice-with-switch

go 1.26.0
