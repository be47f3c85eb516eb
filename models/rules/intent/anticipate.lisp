;;; To go with guard.lisp: makes for the target that the opponent is predicted to attack, to be there first.

(p get-there-first
   =intent> target =target
   ==>
   +body> isa move to =target pace run)

(p wait-for-a-prediction
   =intent> target nil
   ==>)
