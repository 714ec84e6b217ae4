#import "parts.typ": *

= Common misstatements <misstatements>
