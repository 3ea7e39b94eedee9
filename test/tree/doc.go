// Package tree checks the repository itself: the direction of its imports, and its manual's links and settings.
package tree
