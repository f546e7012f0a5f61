// Does what makes Go's runtime take signals: it is preempted, faults, and gets a signal that it
// asked for. With an argument, it then dies of SIGTERM. The import of net links it dynamically.
package main

import (
	"fmt"
	_ "net"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

//go:noinline
func spin(sums chan int) {
	sum := 0
	for i := 0; i < 30000000; i++ {
		sum = (sum + i) % 1000003
	}
	sums <- sum
}

func fault(pointer *int) (recovered bool) {
	defer func() { recovered = recover() != nil }()
	return *pointer == 0
}

func main() {
	sums, signals := make(chan int), make(chan os.Signal, 1)
	go spin(sums)
	go spin(sums)
	runtime.GC()
	signal.Notify(signals, syscall.SIGUSR1)
	syscall.Kill(os.Getpid(), syscall.SIGUSR1)
	fmt.Println(<-sums == <-sums, fault(nil), <-signals)
	if len(os.Args) > 1 {
		syscall.Kill(os.Getpid(), syscall.SIGTERM)
		time.Sleep(time.Minute)
	}
}
