;;; To go with observer.lisp: watches whichever unit matters most (Butler 6.4.3).
;;;
;;; A unit's leeway is the time that it needs to its nearest target, less the time that the observer needs to it.

(define-chunks unknown-unit unexpected stalest)

;; First, of the units whose target is not known, the one with the least leeway that can still be reached in time.
(p choose-unknown
   =goal> step choose
   ==>
   =goal> step unknown-unit
   +intent> known nil > leeway 3 leeway lowest)

;; Then, one that was heading elsewhere when last watched, but could soon be at its nearest target.
(p choose-unexpected
   =goal> step unknown-unit
   ?intent> buffer failure
   ==>
   =goal> step unexpected
   +intent> expected nil > age 20 > leeway 3 < leeway 40 leeway lowest)

;; Failing those, the one that has gone longest unwatched.
(p choose-stalest
   =goal> step unexpected
   ?intent> buffer failure
   ==>
   =goal> step stalest
   +intent> age highest)

(p find-nobody
   =goal> step stalest
   ?intent> buffer failure
   ==>
   =goal> step choose)
