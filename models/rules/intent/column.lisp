;;; A formation, to go with unit.lisp: the followers walk one behind the other.

(p form-column
   =goal> role follower formation column shape nil spacing =spacing behind =behind
   ==>
   =goal> shape column gap =spacing
   +body> isa follow to leader bearing 180 distance =behind spacing =spacing)
