;;; A manoeuvre, to go with unit.lisp: the leader returns to the nearest place of the set `base`. Where there is no
;;; base, it backs away from the nearest place of the set `target`.

(p look-for-base
   =goal> role leader task retreat doing nil
   ==>
   =goal> doing retreat
   +space> kind place type base)

(p fall-back
   =goal> doing retreat
   =space> type base name =base
   ==>
   +body> isa move to =base)

(p find-no-base
   =goal> doing retreat
   ?space> buffer failure
   ==>
   +space> kind place type target)

(p back-away
   =goal> doing retreat
   =space> type target name =target
   ==>
   +body> isa move to =target ahead -1000)
