"""Pictures of trees and DAGs. matplotlib is imported only when one is drawn."""
