;;; A formation, to go with unit.lisp: the followers ring the leader.

(p form-circle
   =goal> role follower formation circle shape nil spacing =spacing share =share
   ==>
   =goal> shape circle gap =spacing
   +body> isa follow to leader bearing =share distance 1 spacing =spacing)
