// Empty is the smallest Go reactor, which the start of ours is compared with.
package main

func main() {}
