;;; A formation, to go with unit.lisp: the followers walk abreast of the leader.

(p form-line
   =goal> role follower formation line shape nil spacing =spacing file =file flank =flank
   ==>
   =goal> shape line gap =spacing
   +body> isa follow to leader bearing 90 distance =file side =flank spacing =spacing)
