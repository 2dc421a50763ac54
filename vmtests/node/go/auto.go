//go:build auto

package main

import _ "go.uber.org/automaxprocs"
