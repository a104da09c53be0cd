#!/usr/bin/env bash
rewardkit /tests
