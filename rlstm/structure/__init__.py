"""What the network runs over: trees and DAGs, and the order in which to compute their nodes."""
