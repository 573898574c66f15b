# What people run.
