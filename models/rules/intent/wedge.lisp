;;; A formation, to go with unit.lisp: the followers trail to both sides of the leader, like an arrowhead.

(p form-wedge
   =goal> role follower formation wedge shape nil spacing =spacing file =file flank =flank
   ==>
   =goal> shape wedge gap =spacing
   +body> isa follow to leader bearing 135 distance =file side =flank spacing =spacing)
