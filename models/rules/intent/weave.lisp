;;; A manoeuvre, to go with unit.lisp: the leader tacks towards its target, 45 degrees to the left and right in turn.

(chunk-type tacking tack)
(define-chunks weave)

(p face-target
   =goal> role leader task weave doing nil aim nil target =target
   ==>
   =goal> aim =target
   +body> isa turn to =target)

(p tack-left
   =goal> role leader task weave doing nil - aim nil - tack left
   ?body> state free
   ==>
   =goal> tack left doing weave aim nil
   +body> isa move ahead 15 aside 15 side left)

(p tack-right
   =goal> role leader task weave doing nil - aim nil tack left
   ?body> state free
   ==>
   =goal> tack right doing weave aim nil
   +body> isa move ahead 15 aside 15 side right)
